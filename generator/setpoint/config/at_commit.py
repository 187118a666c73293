"""Read a loop as a commit has it, whatever the work tree holds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import astuple

from setpoint.config.load import load_loop, loop_names
from setpoint.model.loop import LOOPS_DIR, MEMORY_DIR, RUNTIME_DIR, SKILL_DIRS, Loop
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_folder


@contextmanager
def loop_at(repo: Repo, commit: str, name: str) -> Iterator[Loop | None]:
    """The loop as that commit has it, its own files in a temporary root. None if it has no such loop."""

    def export(*places: str) -> None:
        listed = repo.names(
            "--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", commit, "--", *places
        )
        repo.export(commit, [path for path in listed if not path.startswith(RUNTIME_DIR + "/")], root)

    usual = (LOOPS_DIR, MEMORY_DIR, *map(os.path.dirname, SKILL_DIRS))
    with scratch_folder() as root:
        export(*usual)
        if name not in loop_names(root):
            yield None
            return
        loop = load_loop(root, name)
        # Whole folders, since a script may import its neighbours.
        if elsewhere := [path for path in astuple(loop.paths) if path]:
            export(*elsewhere)
        # Until its target is here, a linked skills folder dangles, and `skill_dir` passes over it.
        places = (loop.skill_dir, loop.memory_path, *(f"{home}/{name}" for home in SKILL_DIRS))
        for path in (root / place for place in places):
            if (target := path.resolve()) != path and target.is_relative_to(root):  # reached through a link
                export(target.relative_to(root).as_posix())
        yield loop
