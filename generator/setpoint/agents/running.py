"""One run of the loop's actuator, and the judgement of whether that run can be used."""

from dataclasses import replace
from pathlib import Path

import msgspec

from setpoint.agents.agent import Agent, CannotStart, Problem, Reading, Task
from setpoint.agents.environment import agent_environment, missing_key, secrets_in
from setpoint.agents.events import Events
from setpoint.agents.faults import explain, last_words, redacted
from setpoint.agents.installing import find, version_of
from setpoint.agents.program import run_program
from setpoint.agents.registry import AGENTS
from setpoint.model.loop import Loop
from setpoint.model.measurement import Selection
from setpoint.model.reply import Reply
from setpoint.system import process
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_folder


def run(loop: Loop, tree: Path, prompt: str, selection: Selection) -> Reply:
    """Have the actuator edit the tree. One that changes nothing is not at fault for that."""
    return _call(loop, tree, prompt, selection, may_edit=True)


def ask(loop: Loop, tree: Path, prompt: str) -> Reply:
    """Have the agent answer, with edits forbidden where its CLI allows. A `command` gets no targets."""
    return _call(loop, tree, prompt, Selection([]), may_edit=False)


def _call(loop: Loop, tree: Path, prompt: str, selection: Selection, *, may_edit: bool) -> Reply:
    actuator, tree = loop.actuator, tree.absolute()
    if fault := missing_key(loop):
        return Reply("", fault)
    if actuator.kind == "command":
        assert actuator.run, "loading a loop checks this"
        secrets = (*actuator.run.secrets, *filter(None, [actuator.secret]))
        return run_program(
            msgspec.structs.replace(actuator.run, secrets=secrets), loop, tree, prompt, selection
        )
    agent = AGENTS[actuator.kind]
    if not (program := find(agent, tree)):
        return Reply("", explain(Problem("missing", f"`{agent.program}` is not on PATH"), agent, loop))
    with scratch_folder() as folder:
        task = Task(actuator, tree, prompt, may_edit, program, agent_environment(agent, loop, tree), folder)
        try:
            return _converse(agent, loop, task)
        except CannotStart as error:
            return Reply("", explain(error.problem, agent, loop))


def _converse(agent: Agent, loop: Loop, task: Task) -> Reply:
    launch, events, repo = agent.launch(task), Events(), Repo(task.tree)
    env = {**task.env, **launch.env, "NO_COLOR": "1", "PWD": str(task.tree)}
    secrets = [*process.secret_values(loop), *secrets_in(env)]

    def is_hopeless(output: bytes) -> bool:
        events.catch_up(output)
        so_far = agent.read(events, task)
        return not so_far.complete and so_far.problem is not None and so_far.problem.kind in ("auth", "cap")

    before = repo.snapshot() if task.may_edit else None
    done = process.run(
        [*task.program, *launch.args],
        task.tree,
        env,
        task.actuator.timeout_minutes,
        stdin=task.prompt.encode(errors="replace"),
        stop_when=is_hopeless,
    )
    events.catch_up(done.stdout + b"\n")
    reading = agent.read(events, task)
    problem = _failure(done, reading, secrets)
    if before and not problem:
        # A denied command is no matter if the agent found another way.
        denied = reading.denied_edits or (
            reading.denied_tools if reading.denied_tools and repo.snapshot() == before else []
        )
        problem = Problem("denied", ", ".join(dict.fromkeys(denied))) if denied else None
    reply = Reply(
        reading.message,
        problem and explain(problem, agent, loop),
        reading.cost_usd,
        reading.input_tokens,
        reading.output_tokens,
        models=tuple(dict.fromkeys(filter(None, reading.models))),
        tool=f"{agent.title} {version_of(agent, task.program, loop)}".strip(),
        transcript=done.out + done.err,
    )
    return redacted(reply, secrets)


def _failure(done: process.Finished, reading: Reading, secrets: list[str]) -> Problem | None:
    if done.timed_out:
        return Problem("timeout")
    if reading.problem:
        return reading.problem
    if done.code:
        complaint = last_words(replace(done, stdout=b"") if done.stderr.strip() else done, secrets)
        return Problem("crash", f"exit code {done.code}\n{complaint}")
    return None if reading.complete else Problem("cut-off", "its output ends without a result")
