"""What the controller makes of an excluded path or a false positive, and what it has to leave unobeyed."""

import difflib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from setpoint.model.memory.layout import Item
from setpoint.model.memory.typed_paths import Name, further, leading, names, paths_and_rules
from setpoint.model.path_patterns import covered, is_valid, literal

_NOTHING = re.compile(r"(?i)[\W_]*+((none|nothing|empty)( yet| so far)?|n/a)?[\W_]*")


def obeyed(item: Item) -> tuple[list[Name], list[str]]:
    """The item's paths, and the rules to which it is limited."""
    listed = [] if _NOTHING.fullmatch(item.text) else leading(item.text)
    if not listed or (item.form == "code" and re.match(r"[-*+]\s", item.text)):
        return [], []
    paths, rules = paths_and_rules(item.text, listed) if item.section == "false-positives" else (listed, [])
    return [name for name in paths if is_valid(name.pattern)], rules


def unobeyed(item: Item, files: Sequence[str] | None) -> Iterator[str]:
    """Each way in which the item does not do what it seems to. Without `files`, any path may exist."""

    def exists(name: Name) -> bool:
        return (
            name.is_path if files is None else is_valid(name.pattern) and bool(covered([name.pattern], files))
        )

    paths, _ = obeyed(item)
    if not paths:
        is_listed = item.form != "prose" and not item.text.endswith(":")
        if _NOTHING.fullmatch(item.text):
            return
        if item.form == "code":
            yield f'"{item.text[:60]}" is in a code block, and taken for an example; move it out'
        elif is_listed or any(name.is_path or exists(name) for name in names(item.text)):
            yield (
                f'"{item.text[:60]}" does not start with a path pattern, so the agent reads it but the '
                "controller cannot obey it; start it with one in backticks"
            )
        return
    for name in paths:
        if name.pattern.startswith("!"):
            yield f'"{name.text}" is not obeyed, as the list takes no exception; list narrower paths instead'
        elif files is not None and not exists(name):
            yield f'"{name.text}" matches no file, so it has no effect; {_nearest(name.pattern, files)}'
        elif name.has_line and item.section == "false-positives":
            yield f'"{name.text}" holds for the whole file, since lines move; write `{name.pattern}`'
    if item.section == "excluded-paths":
        for name in filter(exists, further(item.text, paths)):
            yield f'"{name.text}" is not obeyed, as it is part of a reason; give it its own bullet'


def files_under(root: Path) -> list[str]:
    """Files, and folders with a closing slash. What a tool installed or built is not looked into."""
    found: list[str] = []
    for folder, folders, files in os.walk(root):
        prefix = f"{Path(folder).relative_to(root).as_posix()}/".removeprefix("./")
        if prefix and {"pyvenv.cfg", "CACHEDIR.TAG"} & set(files):
            folders.clear()
            continue
        found += [prefix + name for name in (*files, *(f"{each}/" for each in folders))]
        folders[:] = [each for each in folders if each not in (".git", "node_modules")]
    return found


def _nearest(pattern: str, files: Sequence[str]) -> str:
    typed = PurePosixPath(pattern.casefold())
    # Names are few and short beside whole paths, so they are compared first.
    last = {path: path.rstrip("/").rpartition("/")[2].casefold() for path in files}
    alike = difflib.get_close_matches(typed.name, set(last.values()), 3, 0.6)
    paths = {path.casefold(): path for path in sorted(files) if last[path] in alike}
    if close := difflib.get_close_matches(str(typed), paths, 1, 0.5):
        return f"did you mean `{literal(paths[close[0]])[1:]}`?"
    return "write it from the repository's root, or remove it"
