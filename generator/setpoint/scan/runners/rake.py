"""Rake tasks. A Rakefile is a program, so this reads only the usual ways to declare one."""

import re

from setpoint.scan.repo_files import RepoFiles, join, once
from setpoint.scan.runners.task import Task
from setpoint.scan.shell import operands

PROGRAMS: tuple[str, ...] = ("rake",)
ECOSYSTEM = "ruby"
_TASK = re.compile(r"""^task[ (]+[:'"]?(\w+)['"]?(?::| *=>)? *(?:%[iw])?(.*)""", re.M)
_LIBRARY_TASKS = {
    "TestTask": ("test", ""),
    "RSpec::Core::RakeTask": ("spec", "rspec"),
    "RuboCop::RakeTask": ("rubocop", "rubocop"),
}


@once
def tasks(repo_files: RepoFiles, folder: str) -> dict[str, Task]:
    path = join(folder, "Rakefile")
    content = repo_files.text(path)
    declared = [
        (found[1] or usual, script, re.escape(found[0]))
        for library, (usual, script) in _LIBRARY_TASKS.items()
        for found in re.finditer(rf"""(?m)^[^#\n]*{library}(?:\.new[ (]+[:'"]([\w:]+))?""", content)
    ]
    for task in _TASK.finditer(content):
        needs = re.findall(r"\w[\w:]*", re.sub(r"\bdo\b.*|[#{].*", "", task[2]))
        declared.append((task[1], f"rake {' '.join(needs)}" if needs else "", re.escape(task[0])))
    return {
        name: Task(name, f"bundle exec rake {name}", script, folder, repo_files.source(path, marker))
        for name, script, marker in reversed(declared)
    }


def called(repo_files: RepoFiles, folder: str, words: list[str]) -> list[Task]:
    known = tasks(repo_files, folder)
    # Gems define tasks too; then only the name is known.
    return [known.get(name, Task(name, "", "", folder, "")) for name in operands(words[1:]) or ["default"]]
