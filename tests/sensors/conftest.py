import pytest
from msgspec.structs import replace

from setpoint import sensors


class Bench:
    """Measures a project with one sensor after another."""

    def __init__(self, project):
        self.project = project

    def loop(self, kind, options=None, *, scope=None, set_point=None, actuator=None, **sensor):
        sections = {"scope": scope, "set_point": set_point, "actuator": actuator}
        given = {name: section for name, section in sections.items() if section}
        return self.project.add_loop(sensor={"kind": kind, "with": options or {}, **sensor}, **given)

    def measure(self, *args, only=None, **settings):
        return sensors.measure(replace(self.loop(*args, **settings), only=only), self.project.path)

    def measured(self, *args, **settings):
        measurement = self.measure(*args, **settings)
        assert measurement.status == "measured", measurement.reason
        return measurement

    def found(self, *args, unmeasured=(), **settings):
        """Each finding as `path:line rule`. Exactly the given files must be unmeasured."""
        measurement = self.measured(*args, **settings)
        assert list(measurement.unmeasured) == list(unmeasured)
        return [f"{finding.place} {finding.rule}" for finding in measurement.findings]

    def broken(self, *args, **settings):
        """The reason, which must come with a fix."""
        measurement = self.measure(*args, **settings)
        assert (measurement.status, measurement.value) == ("broken", None), measurement
        assert "\nhelp: " in measurement.reason
        return measurement.reason


@pytest.fixture
def bench(project):
    project.commit({".gitignore": "node_modules\n"})
    return Bench(project)
