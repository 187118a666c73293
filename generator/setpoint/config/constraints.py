"""What a design must satisfy beyond its types."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from setpoint.config.schedule import CADENCES, cron_problem
from setpoint.config.typed_yaml import Where
from setpoint.model import sensor_options
from setpoint.model.design import Command, Design
from setpoint.model.loop import RUNTIME_DIR
from setpoint.model.path_patterns import is_valid
from setpoint.model.sensor_kinds import kind_of, options_of
from setpoint.model.sensor_noise import min_change_problem

SKILL_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_HOST = re.compile(r"(?a)((\*\.)?[\w-]+(\.[\w-]+)+|localhost|\[[\da-fA-F:]+\])(:(?P<port>[1-9]\d{0,4}))?")
_NOT_IN_REFS = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[/.-]|/\.|\.lock(/|$)|\.$")


class Problem(NamedTuple):
    where: Where
    what: str
    help: str


def problems(design: Design) -> Iterator[Problem]:
    for rule in (
        _identity,
        _places,
        _parts,
        _sensor,
        _amounts,
        _flow,
        _secrets,
        _feedback,
        _github,
        _runtime,
        _sandbox,
        _index,
    ):
        yield from rule(design)


def name_problem(name: str) -> str | None:
    if not SKILL_NAME.fullmatch(name) or len(name) > 40:
        return "must be at most 40 lower-case letters, digits and single hyphens"
    return "is reserved" if name == "runtime" or name.endswith("-dampener") else None


def regex_problem(pattern: str) -> str | None:
    if "\b" in pattern:
        return r"holds a backspace, which is what `\b` means in double quotes; use single quotes"
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return f"is not a regular expression: {error}"
    return None


def server_problem(url: str) -> str | None:
    """Why feedback may not be sent to this address, if it may not."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError as error:
        return f"is not an address: {error}"
    if parts.scheme not in ("http", "https") or not host or re.search(r"[\s,]", url):
        return "must be one http or https address"
    if "0.0.0.0" in url or not host.strip("0.:x"):
        return "must name a server, which 0.0.0.0 does not"
    if "?" in url or "#" in url:
        return "may not have a query or a fragment"
    return "may not hold a user name or password" if "@" in parts.netloc else None


def _identity(design: Design) -> Iterator[Problem]:
    if problem := name_problem(design.name):
        yield Problem(("name",), f'"{design.name}" {problem}', "choose a name like `no-print`")
    point = design.set_point
    if sum(part is not None for part in (point.at_most, point.at_least, point.direction)) != 1:
        what = "needs exactly one of at_most, at_least and direction"
        yield Problem(("set_point",), what, "write `at_most: 0` to remove every finding")


def _places(design: Design) -> Iterator[Problem]:
    if not design.scope.change:
        yield Problem(("scope", "change"), "is empty", "name what may be edited, like `[src/]`")
    for key in design.scope.__struct_fields__:
        for index, pattern in enumerate(getattr(design.scope, key)):
            if not pattern.strip() or not is_valid(pattern) or ".." in pattern.split("/"):
                yield Problem(
                    ("scope", key, index), f'"{pattern}" is not a path pattern', "write it as in .gitignore"
                )
            elif re.search(r"\w\\\w|\w\\$|\w/, ?\w", pattern):
                what = f'"{pattern}" would match nothing'
                yield Problem(
                    ("scope", key, index), what, "use forward slashes, and a list like `[src/, lib/]`"
                )
    paths: dict[Where, str | None] = {
        ("paths", key): getattr(design.paths, key) for key in ("scripts", "skill", "memory")
    }
    paths |= {("actuator", "golden", index): path for index, path in enumerate(design.actuator.golden)}
    if sample := options_of(design.sensor).sample:
        paths["sensor", "with", "sample", "path"] = sample.path
    paths |= {(*where, "cwd"): command.cwd for where, command in commands(design)}
    for where, path in paths.items():
        if path and (path.startswith("/") or {"..", ".git"} & set(PurePosixPath(path).parts)):
            yield Problem(
                where, f'"{path}" is outside the repository', "give a path from the repository's root"
            )
        elif path and (not path.isprintable() or "\\" in path or (where[0], path) == ("paths", ".")):
            yield Problem(where, f'cannot be "{path}"', "give a path with forward slashes, like `ci/loop`")
        elif (
            path and where[0] == "paths" and f"{path}/".startswith((f"{RUNTIME_DIR}/", ".github/workflows/"))
        ):
            yield Problem(where, "is among generated files", "give a folder of your own, like `ci/loop`")
    if design.paths.memory and not design.paths.memory.lower().endswith(".md"):
        yield Problem(
            ("paths", "memory"), "must be a Markdown file", f"write it like `docs/{design.name}.md`"
        )
    if design.paths.skill and PurePosixPath(design.paths.skill).name != design.name:
        yield Problem(("paths", "skill"), "must end in the loop's name", f"name the folder `{design.name}`")


def _parts(design: Design) -> Iterator[Problem]:
    for key, part in (("sensor", design.sensor), ("actuator", design.actuator)):
        if part.kind == "command" and not part.run:
            yield Problem((key, "run"), "is missing", f"add `run:` with the {key}'s shell line")
    for where, command in commands(design):
        if not command.run.strip():
            yield Problem(where, "is an empty command", "write a shell line, or take it out")
        if "\0" in command.run + "".join(command.env.values()):
            yield Problem(
                where, r"holds a NUL, which is what `\0` means in double quotes", "use single quotes"
            )
    controller = design.controller
    if controller.batch_range and controller.batch_range[0] > controller.batch_range[1]:
        yield Problem(("controller", "batch_range"), "runs backwards", "put the smaller number first")
    if controller.chosen_by == "agent" and not controller.criteria.strip():
        yield Problem(
            ("controller", "criteria"), "is missing", "say in plain words how the agent should choose"
        )
    if design.reviewer and (kind := design.reviewer.kind) in ("command", "codelayer"):
        what = f"cannot be of the kind {kind}, which nothing keeps from running commands and editing"
        yield Problem(("verify", "review"), what, "name another agent, like `review: {kind: claude-code}`")
    if design.actuator.version and not re.fullmatch(r"\d[\w.+-]*", design.actuator.version):
        yield Problem(("actuator", "version"), "must be an exact version", "write it like `2.1.358`")
    for index, pattern in enumerate(design.verify.forbid):
        if problem := regex_problem(pattern):
            yield Problem(("verify", "forbid", index), problem, r"escape symbols, like `print\(`")
    for index, guard in enumerate(design.verify.relax):
        if guard in ("secrets", "protected-paths"):
            yield Problem(
                ("verify", "relax", index), f"cannot be {guard}", "that guard is always on; take it out"
            )


def _sensor(design: Design) -> Iterator[Problem]:
    sensor, options = design.sensor, options_of(design.sensor)
    kind, is_sarif = kind_of(sensor), sensor.options.get("format") == "sarif"
    if sensor.count_suppressed and not (kind.counts_suppressed or is_sarif):
        what = f"cannot be true: this {sensor.kind} sensor never sees what is suppressed"
        help = "take it out, and count the suppression comments with a `regex` loop"
        yield Problem(("sensor", "count_suppressed"), what, help)
    if sensor.count_ignored and not kind.counts_ignored:
        help = "take it out; it works with ruff, mypy and eslint"
        yield Problem(("sensor", "count_ignored"), f"cannot be true for {sensor.kind}", help)
    for index, pattern in enumerate(sensor.config):
        if not pattern.strip() or not is_valid(pattern) or re.search(r"(^|/)\.\.(/|$)|\w\\\w|^!", pattern):
            help = "give a path from the repository's root, with forward slashes"
            yield Problem(("sensor", "config", index), f'"{pattern}" is not a path pattern', help)
    for index, pattern in enumerate(sensor.markers):
        if problem := regex_problem(pattern) or ("matches every line" if re.search(pattern, "") else None):
            yield Problem(("sensor", "markers", index), problem, "write it like `doctor-disable`")
    if sensor.min_change is not None and (problem := min_change_problem(sensor.min_change)):
        yield Problem(("sensor", "min_change"), problem, 'write it like `20` or `"2%"`')
    if sensor.run and kind.runs in ("nothing", "agent"):
        yield Problem(
            ("sensor", "run"), f"is not used by {sensor.kind}", "take it out, or use `kind: command`"
        )
    match options:
        case sensor_options.Regex(pattern=pattern):
            if problem := regex_problem(pattern) if pattern.strip("\n") else "is empty":
                yield Problem(("sensor", "with", "pattern"), problem, r"escape symbols, like `print\(`")
        case sensor_options.Structural(pattern=pattern, language=language, rules=rules):
            rule = sensor.options.get("rule")
            ways = sum(map(bool, (pattern, rule, rules)))
            if ways > 1 or (not ways and sensor.kind == "semgrep"):
                help = "give a `pattern` with its `language`, or rule files in `rules`"
                yield Problem(("sensor", "with"), "must say in one way what to look for", help)
            if (pattern or rule) and not language:
                yield Problem(
                    ("sensor", "with", "language"), "is missing", "add one, like `language: python`"
                )
        case sensor_options.Coverage(report=report) if report and not sensor.run:
            yield Problem(("sensor", "run"), "is missing", f"add the shell line that writes {report}")


def _amounts(design: Design) -> Iterator[Problem]:
    for section, key in (
        ("sensor", "timeout_minutes"),
        ("actuator", "timeout_minutes"),
        ("actuator", "max_usd"),
        ("verify", "timeout_minutes"),
        ("flow", "monthly_usd"),
    ):
        amount = getattr(getattr(design, section), key)
        if amount is not None and amount <= 0:
            yield Problem((section, key), "must be above zero", "raise it, or leave it out for the default")


def _flow(design: Design) -> Iterator[Problem]:
    flow = design.flow
    if flow.schedule not in (*CADENCES, "manual") and (problem := cron_problem(flow.schedule)):
        help = f"use {', '.join(CADENCES)}, manual, or a cron line like `17 5 * * 1-5`"
        yield Problem(("flow", "schedule"), f'"{flow.schedule}" is not a cron line: {problem}', help)
    try:
        ZoneInfo(flow.timezone or "UTC")
    except (KeyError, ValueError, OSError):
        yield Problem(("flow", "timezone"), f'"{flow.timezone}" is unknown', "use a name like `Europe/Paris`")
    if flow.label and (len(flow.label) > 50 or re.search(r"[,\n]", flow.label)):
        yield Problem(("flow", "label"), "must be at most 50 characters, with no comma", "shorten it")
    prefix, ledger = flow.branch_prefix or f"loop/{design.name}/", design.github.ledger_branch
    if _NOT_IN_REFS.search(prefix + "x"):
        yield Problem(("flow", "branch_prefix"), "cannot start a branch's name", "write it like `loop/name/`")
    if _NOT_IN_REFS.search(ledger) or ledger.endswith("/") or not ledger or prefix.startswith(ledger + "/"):
        help = "use a plain name that is no folder of the branch prefix, like `setpoint-ledger`"
        yield Problem(("github", "ledger_branch"), "cannot be a branch's name here", help)


def _secrets(design: Design) -> Iterator[Problem]:
    names: dict[Where, str | None] = {("actuator", "secret"): design.actuator.secret}
    names["verify", "review", "secret"] = getattr(design.verify.review, "secret", None)
    names["github", "checkout", "token"] = design.github.checkout.token
    names["github", "index", "secret"] = design.github.index.secret if design.github.index else None
    names |= {("github", "env", name): name for name in design.github.env}
    for where, command in commands(design):
        names |= {(*where, "secrets", index): name for index, name in enumerate(command.secrets)}
        names |= {(*where, "env", name): name for name in command.env}
    if token := design.github.token:
        names |= {("github", "token", key): getattr(token, key) for key in token.__struct_fields__}
        app = (token.app_client_id_var, token.app_key_secret)
        if any(app) if token.secret else not all(app):
            help = "give `secret`, or both `app_client_id_var` and `app_key_secret`"
            yield Problem(("github", "token"), "must name one way to sign in", help)
    for where, name in names.items():
        # The value is not repeated: it may be the key itself.
        if name is not None and not _VARIABLE.fullmatch(name):
            yield Problem(where, "must be a variable's name", "give a name like `MY_KEY`, never the value")


def _feedback(design: Design) -> Iterator[Problem]:
    if feedback := design.feedback:
        if not SKILL_NAME.fullmatch(feedback.scope) or len(feedback.scope) > 49:
            yield Problem(
                ("feedback", "scope"), "must be a short lower-case name", "write it like `platform`"
            )
        if problem := server_problem(feedback.server_url):
            yield Problem(("feedback", "server_url"), problem, "write it like `https://feedback.example.com`")


def _github(design: Design) -> Iterator[Problem]:
    """GitHub would refuse the whole workflow, and say so only after the merge."""
    if not design.github.runner or not all(map(str.strip, design.github.runner)):
        yield Problem(("github", "runner"), "is empty", "give a label like `ubuntu-24.04`, or take it out")
    lists = {("github", "steps"): design.github.steps, ("actuator", "sign_in"): design.actuator.sign_in}
    for where, steps in lists.items():
        for index, step in enumerate(steps):
            if ("run" in step) == ("uses" in step):
                what = "needs exactly one of `run` and `uses`"
                yield Problem((*where, index), what, "write it as a step of a workflow")


def _sandbox(design: Design) -> Iterator[Problem]:
    sandbox = design.actuator.sandbox
    for index, host in enumerate(() if isinstance(sandbox, bool) else sandbox.allow):
        if not (found := _HOST.fullmatch(host)) or int(found["port"] or 1) not in range(1, 65536):
            help = "write it like `docs.example.com`, `*.example.com` or `db.example.com:5432`"
            yield Problem(
                ("actuator", "sandbox", "allow", index), "must be one host, with no scheme or path", help
            )


def _index(design: Design) -> Iterator[Problem]:
    """A user's name may stand in the address, but no password."""
    index = design.github.index
    if index and (problem := server_problem(re.sub(r"://[^/:@]+@", "://", index.url, count=1))):
        help = "write it like `https://USER@packages.example.com/simple`, with the password in `secret`"
        yield Problem(("github", "index", "url"), problem.replace("user name or ", ""), help)


def _runtime(design: Design) -> Iterator[Problem]:
    if design.runtime.install is not None and not _is_pinned(design.runtime.install):
        # Setpoint is on no public index, so its bare name would install a stranger's package.
        help = "write `setpoint @ git+https://HOST/PATH@COMMIT`, or `setpoint==VERSION` for your own index"
        yield Problem(("runtime", "install"), "must be one pinned requirement for setpoint", help)


def _is_pinned(text: str) -> bool:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        wanted = Requirement(text)
    except InvalidRequirement:
        return False
    exact = any(part.operator in ("==", "===") and "*" not in part.version for part in wanted.specifier)
    return text.isprintable() and wanted.name.lower() == "setpoint" and bool(wanted.url or exact)


def commands(design: Design) -> Iterator[tuple[Where, Command]]:
    """Every command of the design, and where it stands."""
    found: dict[Where, Command | None] = {
        ("sensor", "run"): design.sensor.run,
        ("actuator", "run"): design.actuator.run,
        ("actuator", "codemod"): design.actuator.codemod,
    }
    found |= {("setup", index): command for index, command in enumerate(design.setup)}
    found |= {("verify", "commands", index): command for index, command in enumerate(design.verify.commands)}
    return ((where, command) for where, command in found.items() if command)
