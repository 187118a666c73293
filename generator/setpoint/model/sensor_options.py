"""What `sensor.with` may hold, for each kind of sensor."""

from setpoint.model.value import Value

OPTIONS: dict[str, type[Value]] = {}
