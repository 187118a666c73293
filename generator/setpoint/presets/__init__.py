"""Ready designs. A preset is a `loop.yml` with gaps, which a scan of the repository fills."""

from setpoint.presets.suggestions import Suggestion, propose, ranked

__all__ = ["Suggestion", "propose", "ranked"]
