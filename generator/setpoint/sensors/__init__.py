"""Measure a tree. An adapter knows one tool; the pipeline does what all of them share."""

from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from setpoint.model.design import Texts
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.sensors import pipeline
from setpoint.sensors.adapter import Traits
from setpoint.sensors.pipeline import Adapter

__all__ = ["Traits", "ignore_lists", "measure", "traits"]


def measure(loop: Loop, tree: Path) -> Measurement:
    """Measure a git work tree. A tool's failure gives a broken measurement, never an exception."""
    return pipeline.measure(_adapter(loop), loop, tree)


def traits(loop: Loop) -> Traits:
    """What the other stages need to know about the loop's sensor. Runs nothing."""
    known = _adapter(loop).traits(loop)
    return replace(known, instrument=(*known.instrument, *loop.sensor.config))


def ignore_lists(loop: Loop) -> Texts:
    """Patterns for the files in which the loop may have to shorten a list, whoever else is editing them."""
    return (*traits(loop).instrument, *traits(loop).baselines) if loop.sensor.count_ignored else ()


def _adapter(loop: Loop) -> Adapter:
    return import_module("setpoint.sensors.tools." + loop.sensor.kind.replace("-", "_"))
