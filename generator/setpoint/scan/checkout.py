"""What has to be fetched with the repository: LFS files and submodules."""

import re

from setpoint.model.design import Checkout
from setpoint.scan.ci.job import CiJob
from setpoint.scan.repo_files import RepoFiles, join


def checkout(repo_files: RepoFiles, jobs: list[CiJob]) -> Checkout:
    """What its CI fetches, since the rest may be large and of no use to a check. With no CI to go by, all."""
    gating = [job for job in jobs if job.gates_changes]
    actions = (action for job in gating for action in job.actions)
    given = [each.inputs for each in actions if re.match(r"actions/checkout\b", each.name)]
    lines = "\n".join(step.run for job in gating for step in job.commands)

    def is_fetched(key: str, command: str) -> bool:
        asked = any(inputs.get(key, "false").lower() != "false" for inputs in given)
        return asked or not given or bool(re.search(command, lines))

    attributes = (join(folder, ".gitattributes") for folder in repo_files.holding(".gitattributes"))
    has_lfs = repo_files.mentioning(r"(?m)^[^#\n]*\bfilter=lfs\b", *attributes)
    has_submodules = repo_files.has(".gitmodules") and is_fetched("submodules", r"git submodule\b")
    return Checkout(
        lfs=bool(has_lfs) and is_fetched("lfs", r"git[ -]lfs (pull|fetch)"),
        submodules="recursive" if has_submodules else False,
    )
