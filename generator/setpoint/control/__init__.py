"""The controller: choosing the next increment, adapting its size, and forecasting."""
