"""`loop.yml`, and the values passed between stages. Depends on nothing else in Setpoint."""
