"""A sample repository with a generated loop, run to its set point."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from setpoint import render
from setpoint.config.load import loop_from_design, parse_design
from setpoint.config.typed_yaml import Document
from setpoint.errors import UsageError
from setpoint.model.design import Actuator, ActuatorKind, Design
from setpoint.model.loop import Loop
from setpoint.model.records import Run
from setpoint.model.skill_text import SkillText
from setpoint.runs import local
from setpoint.system.files import templates_dir, write_whole
from setpoint.system.git import Repo


def create(folder: Path, agent: ActuatorKind | None = None) -> Loop:
    """Make the repository, with the loop committed, in a folder that is empty or not there yet."""
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder", "name a new one, or none for a temporary one")
    sample, repo = templates_dir() / "demo", Repo(folder)
    try:
        for path in (sample / "repository").rglob("*"):
            if path.suffix in (".py", ".md"):  # an installer may have added bytecode
                write_whole(folder / path.relative_to(sample / "repository"), path.read_bytes())
        (folder / ".gitignore").write_text("__pycache__/\n")
        repo.run("init", "--quiet", "--initial-branch", "main")
        _commit(repo, "Open the shop")
        loop = loop_from_design(_design(agent), folder)
        render.install(loop, Document((sample / "skill.yml").read_bytes(), "skill.yml").read(SkillText))
        _commit(repo, f"Add the {loop.name} loop")
    except BaseException:
        for made in list(folder.iterdir()) if existed else [folder]:
            if made.is_file():
                made.unlink()
            shutil.rmtree(made, ignore_errors=True)
        raise
    return loop


def rounds(loop: Loop) -> Iterator[Run]:
    """Run the loop and merge its branch, as a reviewer would, until a run proposes nothing."""
    repo = Repo(loop.root)
    while (run := local.run(loop, repo)).outcome == "proposed" and run.branch:
        repo.run("merge", "--quiet", "--ff-only", "--no-verify-signatures", run.branch)
        repo.run("branch", "--delete", run.branch)
        yield run
    yield run


def _design(agent: ActuatorKind | None) -> Design:
    text = (templates_dir() / "demo/design.yml").read_text(encoding="utf-8")
    if not shutil.which("python3"):
        text = text.replace("python3", shlex.quote(sys.executable))
    design = parse_design(text.encode(), "design.yml")
    return replace(design, actuator=Actuator(agent, golden=design.actuator.golden)) if agent else design


def _commit(repo: Repo, message: str) -> None:
    repo.run("add", "--all", "--force")
    repo.run("update-ref", "HEAD", repo.commit(repo.text("write-tree"), repo.resolve("HEAD"), message))
