"""An adapter per kind of sensor: a module with `traits` and `read`."""
