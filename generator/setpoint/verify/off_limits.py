"""The measured files in which no fix could pass the guards, so that no agent is paid to try."""

from setpoint import sensors
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered
from setpoint.system.git import Repo
from setpoint.verify.guards import instrument, protected_paths, tests
from setpoint.verify.sensor_config import SensorConfig


def off_limits(loop: Loop, repo: Repo, commit: str) -> frozenset[str]:
    paths = loop.counted(repo.names("ls-tree", "-r", "-z", "--name-only", commit))
    found = protected_paths.among(loop, paths)
    if "instrument" not in loop.verify.relax:
        found |= instrument.among(SensorConfig.at(loop, repo, commit), paths)
    if "tests" not in loop.verify.relax:
        found |= covered(tests.SNAPSHOTS, paths)
    # Another sensor's finding, such as a line that no test covers, may be fixed from another file.
    if "scope" not in loop.verify.relax and sensors.traits(loop).per_file:
        found |= set(paths).difference(loop.changeable(paths))
    return frozenset(found)
