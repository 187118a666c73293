"""The controller: order the findings, pick the next increment and adapt its size."""
