"""CircleCI, through reusable commands and executors."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from setpoint.scan.ci.job import CiJob, Step
from setpoint.scan.lenient_yaml import MAX_ITEMS, items, located, table, text, text_table
from setpoint.scan.repo_files import RepoFiles, join

CONFIG = ".circleci/config.yml"


def jobs(repo_files: RepoFiles) -> list[CiJob] | None:
    if not repo_files.has(CONFIG):
        return None
    config, found = repo_files.data(CONFIG), []
    for own in table(config, "jobs").values():
        spec = table(config, "executors", text(own, "executor") or text(own, "executor", "name")) | table(own)
        if "macos" in spec:
            continue
        images, values = [text(each, "image") for each in items(spec, "docker")], _defaults(spec)
        job = CiJob(has_services=len(images) > 1)
        for image in images[:1]:
            job.use_image(_filled(image, values), located(CONFIG, image))
        home = text(spec, "working_directory") or "~/project"
        root = next(filter(None, (text(step, "checkout", "path") for step in items(spec, "steps"))), ".")
        for run, given in islice(_runs(config, spec, values), MAX_ITEMS):
            if command := text(run) or text(run, "command"):
                env = text_table(spec, "environment") | text_table(run, "environment")
                folder = _filled(text(run, "working_directory"), given)
                cwd = posixpath.relpath(_absolute(home, folder), _absolute(home, root))
                env = {name: _filled(value, given) for name, value in env.items()}
                job.steps.append(Step(_filled(command, given).strip(), cwd, env, located(CONFIG, command)))
        found.append(job)
    return found


def _runs(
    config: Any, spec: Any, values: dict[str, str], depth: int = 0
) -> Iterator[tuple[Any, dict[str, str]]]:
    for step in items(spec, "steps"):
        name, body = next(iter(table(step).items()), (text(step), None))
        command = table(config, "commands", name)
        if command and depth < 4:
            given = {key: _filled(value, values) for key, value in text_table(body).items()}
            yield from _runs(config, command, _defaults(command) | given, depth + 1)
        else:
            yield body if name == "run" else None, values


def _absolute(home: str, folder: str) -> str:
    return join("/" + home, "/" + folder if folder.startswith("~") else folder).replace("//", "/")


def _defaults(spec: Any) -> dict[str, str]:
    parameters = table(spec, "parameters")
    return {name: text(each, "default") for name, each in parameters.items() if "default" in table(each)}


def _filled(template: str, values: dict[str, str]) -> str:
    return re.sub(r"<< *parameters\.([\w-]+) *>>", lambda name: values.get(name[1], name[0]), template)
