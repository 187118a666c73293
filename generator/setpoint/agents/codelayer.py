"""HumanLayer's CodeLayer. Written from its published command line, and not tested against the program."""

from collections.abc import Mapping

from setpoint.agents.agent import Agent, AgentOutput, Launch, Task, option, provider_urls
from setpoint.agents.events import Events
from setpoint.model.design import Actuator
from setpoint.system.log import inert


class CodeLayer(Agent):
    title = "CodeLayer"
    tradeoff = "Untested with Setpoint. Prints plain text, so no cost, tokens or caps."
    program = "humanlayer"
    package = "@humanlayer/cli"
    version = "0.40.7"
    keys = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")
    variables = ("ANTHROPIC_*", "OPENAI_*")
    caps = ()
    is_tested = False

    def model_urls(self, actuator: Actuator, env: Mapping[str, str]) -> list[str]:
        return provider_urls((actuator.model or "").rpartition("/")[0] or "anthropic", env)

    def launch(self, task: Task) -> Launch:
        # It takes the prompt as an argument, and Linux limits one of those to 128 KiB.
        prompt = task.folder / "prompt.md"
        prompt.write_text(task.prompt, encoding="utf-8", errors="replace")
        request = f"Read {prompt} and do what it says." + ("" if task.may_edit else " Change no file.")
        provider, _, model = (task.actuator.model or "").rpartition("/")
        args = ["codelayer", "--provider", provider or "anthropic", *option("--model", model or None)]
        return Launch([*args, "--prompt", request])

    def read(self, events: Events, task: Task) -> AgentOutput:
        return AgentOutput(inert(events.output.decode(errors="replace")), complete=True)
