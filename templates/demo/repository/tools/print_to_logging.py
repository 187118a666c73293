"""A codemod: turns the print() calls that the controller picked into lazy logging calls."""

import ast
import json
import os
from collections import defaultdict
from pathlib import Path

LOGGER = "logger = logging.getLogger(__name__)"


def logging_call(call):
    """The replacement for a print of one string, or None for any other call."""
    if len(call.args) != 1 or call.keywords:
        return None
    message = call.args[0]
    if isinstance(message, ast.Constant):
        return f"logger.info({json.dumps(str(message.value))})"
    if not isinstance(message, ast.JoinedStr) or any(getattr(p, "format_spec", None) for p in message.values):
        return None
    text, values = "", []
    for part in message.values:
        if isinstance(part, ast.Constant):
            text += part.value.replace("%", "%%")
        else:
            text += "%r" if part.conversion == ord("r") else "%s"
            values.append(ast.unparse(part.value))
    return f"logger.info({', '.join([json.dumps(text), *values])})"


def with_logger(source):
    if LOGGER in source:
        return source
    module, lines = ast.parse(source), source.splitlines(keepends=True)
    top = module.body[0].end_lineno if ast.get_docstring(module) else 0
    imports = [node.end_lineno for node in module.body if isinstance(node, (ast.Import, ast.ImportFrom))]
    lines.insert(max([top, *imports]), f"\n{LOGGER}\n")
    lines.insert(top, "\nimport logging\n")
    return "".join(lines)


def rewrite(path, numbers):
    """Returns the numbers of the lines that it changed."""
    source = path.read_text(encoding="utf-8")
    lines, changed = source.splitlines(keepends=True), []
    for node in ast.walk(ast.parse(source)):
        is_print = isinstance(node, ast.Call) and getattr(node.func, "id", None) == "print"
        if is_print and node.lineno in numbers and node.lineno == node.end_lineno and logging_call(node):
            old = ast.get_source_segment(source, node)
            lines[node.lineno - 1] = lines[node.lineno - 1].replace(old, logging_call(node))
            changed.append(node.lineno)
    if changed:
        path.write_text(with_logger("".join(lines)), encoding="utf-8")
    return changed


def main():
    picked = defaultdict(list)
    for target in json.loads(Path(os.environ["SETPOINT_TARGETS"]).read_text())["targets"]:
        picked[target["path"]].append(target["line"])
    print("Log instead of printing.\n")
    for path, numbers in picked.items():
        changed = rewrite(Path(path), numbers)
        for number in numbers:
            result = "now logs" if number in changed else "skipped: it is not a print of one plain string"
            print(f"- `{path}:{number}`: {result}")


if __name__ == "__main__":
    main()
