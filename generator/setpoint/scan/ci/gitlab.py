"""GitLab CI, through local includes, `extends` and `!reference`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from setpoint.scan.ci.job import CiJob, Step
from setpoint.scan.lenient_yaml import MAX_ITEMS, is_on, items, located, table, text, text_table, texts
from setpoint.scan.repo_files import RepoFiles, join
from setpoint.scan.shell import simple_commands

CONFIG = ".gitlab-ci.yml"
Entries = dict[str, tuple[str, Any]]
"""Values by key, each with the file that holds it."""


def jobs(repo_files: RepoFiles) -> list[CiJob] | None:
    if not repo_files.has(CONFIG):
        return None
    included = (text(each) or text(each, "local") for each in items(repo_files.data(CONFIG), "include"))
    paths = [*(path.lstrip("/") for path in included), CONFIG]
    top = {key: (path, value) for path in paths for key, value in repo_files.data(path).items()}
    shared: Entries = {key: top[key] for key in ("image", "before_script", "services") if key in top}
    shared |= _extended(top, "default")
    specs = (shared | _extended(top, name) for name in top if not name.startswith("."))
    return [_job(spec, top) for spec in specs if "script" in spec]


def _extended(top: Entries, name: str, depth: int = 0) -> Entries:
    path, spec = top.get(name, ("", None))
    merged: Entries = {}
    for base in texts(spec, "extends")[:5] if depth < 4 else ():
        merged |= _extended(top, base, depth + 1)
    return merged | {key: (path, value) for key, value in table(spec).items()}


def _job(entries: Entries, top: Entries) -> CiJob:
    spec = {key: value for key, (_, value) in entries.items()}
    releases = "environment" in spec or texts(spec, "only") in (["tags"], ["schedules"])
    job = CiJob(not releases and text(spec, "when") != "manual", bool(items(spec, "services")))
    if image := text(spec, "image") or text(spec, "image", "name"):
        job.use_image(image, located(entries["image"][0], image))
    variables = text_table(top.get("variables", ("", None))[1]) | text_table(spec, "variables")
    env, cwd = {name: str(value) for name, value in variables.items()}, "."
    for path, script in (entries[key] for key in ("before_script", "script") if key in entries):
        for home, line in islice(_lines(path, script, top), MAX_ITEMS):
            # One shell runs all the lines of a job.
            match list(simple_commands(line)):
                case [["cd", folder]]:
                    cwd = join(cwd, folder)
                case [_, *_]:
                    job.steps.append(
                        Step(line.strip(), cwd, env, located(home, line), is_on(spec, "allow_failure"))
                    )
    return job


def _lines(path: str, script: Any, top: Entries, depth: int = 0) -> Iterator[tuple[str, str]]:
    match script:
        case [str(name), "script" | "before_script" as key] if name in top and depth < 3:
            yield from _lines(top[name][0], items(top[name][1], key), top, depth + 1)
        case list() if depth < 4:
            for item in script:
                yield from _lines(path, item, top, depth + 1)
        case _:
            yield path, text(script)
