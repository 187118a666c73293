"""Where the feedback commands find themselves. Most of them also work outside a repository."""

import sys
from pathlib import Path

from setpoint.cli.console import here
from setpoint.config.load import load_loop, loop_names
from setpoint.config.typed_yaml import suggestion
from setpoint.errors import UsageError
from setpoint.feedback.skill_scopes import by_scope
from setpoint.model.design import Feedback


def root_here() -> Path:
    try:
        return here().path
    except UsageError:
        return Path.cwd()


def may_ask(as_json: bool) -> bool:
    return not as_json and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def configured(root: Path) -> dict[str, Feedback]:
    loops = (load_loop(root, name) for name in loop_names(root))
    return by_scope(loop.feedback for loop in loops if loop.feedback)


def chosen(scopes: dict[str, Feedback], scope: str | None) -> list[Feedback]:
    if scope and scope not in scopes:
        help = suggestion(scope, scopes) if scopes else "add `feedback:` to a loop.yml"
        raise UsageError(f'there is no scope "{scope}"', help)
    return [scopes[scope]] if scope else list(scopes.values())
