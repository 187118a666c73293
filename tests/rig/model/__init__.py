"""A scripted model on loopback, for real agent CLIs to talk to.

model.connect("claude-code")
model.script(Shell("sed -i s/print/log/ src/app.py"), Say("Replaced it."))
"""

from tests.rig.model.server import KEY, Model
from tests.rig.model.steps import Call, Fail, Say, Shell, Write

__all__ = ["KEY", "Call", "Fail", "Model", "Say", "Shell", "Write"]
