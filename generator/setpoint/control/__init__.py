"""The controller: order the findings, pick the next batch and adapt its size."""
