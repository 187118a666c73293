"""One run of the loop's actuator, and the judgement of whether that run can be used."""

import os
from dataclasses import replace
from pathlib import Path

from setpoint.agents import sandboxing
from setpoint.agents.agent import Agent, AgentOutput, CannotStart, Problem, Task
from setpoint.agents.command_actuator import run_program
from setpoint.agents.deny_rules import deny_rules
from setpoint.agents.environment import agent_environment, missing_key, secrets_in
from setpoint.agents.events import Events
from setpoint.agents.faults import PRINT_LESS, error_tail, explain, redacted
from setpoint.agents.hidden_config import hide_config
from setpoint.agents.installing import find, version_of
from setpoint.agents.registry import AGENTS
from setpoint.model.design import Actuator
from setpoint.model.loop import Loop
from setpoint.model.measurement import Selection
from setpoint.model.reply import Reply
from setpoint.system import log, process, sandbox, sign_in
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_folder

_NO_RESULT = Problem("cut-off", "its output ends without a result")


def run(loop: Loop, tree: Path, prompt: str, selection: Selection) -> Reply:
    """Have the actuator edit the tree. One that changes nothing is not at fault for that."""
    return _call(loop, tree, prompt, selection, may_edit=True)


def ask(loop: Loop, tree: Path, prompt: str, *, only_reads: bool = False) -> Reply:
    """Have the agent answer, with edits forbidden where its CLI allows. A `command` gets no targets."""
    return _call(loop, tree, prompt, Selection([]), may_edit=False, only_reads=only_reads)


def _call(
    loop: Loop, tree: Path, prompt: str, selection: Selection, *, may_edit: bool, only_reads: bool = False
) -> Reply:
    actuator, tree = loop.actuator, tree.absolute()
    if fault := missing_key(loop):
        return Reply("", fault)
    if actuator.kind == "command":
        assert actuator.run, "loading a loop checks this"
        key = {name: os.environ[name] for name in [actuator.secret] if name and name in os.environ}
        return run_program(actuator.run, loop, tree, prompt, selection, sign_in.variables() | key)
    agent = AGENTS[actuator.kind]
    if not (program := find(agent, tree)):
        return Reply("", explain(Problem("missing", f"`{agent.program}` is not on PATH"), agent, loop))
    for cap in ("max_turns", "max_usd"):
        if getattr(actuator, cap) and cap not in agent.caps:
            log.warn(f"actuator.{cap} has no effect with {agent.title}; actuator.timeout_minutes still does")
    with scratch_folder() as folder:
        env, is_sandboxed = agent_environment(agent, loop, tree), sandbox.is_used(loop, say=True)
        settings = deny_rules(agent, loop, tree)
        task = Task(
            actuator, tree, prompt, may_edit, program, env, folder, only_reads, is_sandboxed, settings
        )
        try:
            return _converse(agent, loop, task)
        except CannotStart as error:
            return Reply("", explain(error.problem, agent, loop))


def _converse(agent: Agent, loop: Loop, task: Task) -> Reply:
    launch, events, repo = agent.launch(task), Events(), Repo(task.tree)
    env = {**task.env, **launch.env, "NO_COLOR": "1", "PWD": str(task.tree)}
    secrets = [*process.secret_values(loop), *secrets_in(env)]
    limits, env = sandboxing.prepare(agent, loop, task, env) if task.is_sandboxed else (None, env)

    def is_hopeless(piece: bytes) -> bool:
        events.add(piece)
        so_far = agent.read(events, task)
        problem = so_far.problem or _passed_cap(so_far, task.actuator)
        return not so_far.complete and problem is not None and problem.kind in ("auth", "cap")

    before = repo.snapshot() if task.may_edit else None
    with hide_config(repo, agent.set_aside):
        argv, prompt = [*task.program, *launch.args], task.prompt.encode(errors="replace")
        done = process.run(
            argv,
            task.tree,
            env,
            task.actuator.timeout_minutes,
            stdin=prompt,
            stop_when=is_hopeless,
            limits=limits,
        )
    if not done.too_much_output:  # else its start, which has been read, is all there is to go by
        events.finish(done.stdout, done.err)
    reading = agent.read(events, task)
    problem = _failure(done, reading, task.actuator, secrets)
    if before and problem in (None, _NO_RESULT):  # a denial ends some agents in mid-sentence
        problem = _denial(reading, repo, before) or problem
    reply = Reply(
        reading.message,
        explain(problem, agent, loop) if problem else None,
        reading.cost_usd,
        reading.input_tokens,
        reading.output_tokens,
        models=tuple(dict.fromkeys(filter(None, reading.models))),
        tool=f"{agent.title} {version_of(agent, task.program, loop)}".strip(),
        transcript=done.tail() if done.too_much_output else agent.transcript(events) + done.err,
    )
    return redacted(reply, secrets)


def _failure(
    done: process.Finished, reading: AgentOutput, actuator: Actuator, secrets: list[str]
) -> Problem | None:
    if done.timed_out:
        return Problem("timeout")
    if done.too_much_output:
        return Problem("crash", f"it {done.too_much_output}", PRINT_LESS)
    if problem := reading.problem or _passed_cap(reading, actuator):
        return problem
    if done.code:
        complaint = error_tail(replace(done, stdout=b"") if done.stderr.strip() else done, secrets)
        return Problem("crash", f"exit code {done.code}\n{complaint}")
    return None if reading.complete else _NO_RESULT


def _denial(reading: AgentOutput, repo: Repo, before: str) -> Problem | None:
    """A denied command is no matter if the agent found another way."""
    if reading.denied_edits or (reading.denied_tools and repo.snapshot() == before):
        return Problem("denied", ", ".join(dict.fromkeys(reading.denied_tools)))
    return None


def _passed_cap(reading: AgentOutput, actuator: Actuator) -> Problem | None:
    """Work that is finished and paid for is kept, whatever it took."""
    if reading.complete:
        return None
    if actuator.max_turns and reading.turns > actuator.max_turns:
        return Problem("cap", f"max_turns is {actuator.max_turns}")
    if actuator.max_usd and (reading.cost_usd or 0) > actuator.max_usd:
        return Problem("cap", f"max_usd is {actuator.max_usd}")
    return None
