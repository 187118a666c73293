"""GitHub's `${{ }}` expressions, as far as a workflow's own text decides them."""

import re
from typing import Any

from setpoint.scan.lenient_yaml import items, table, text, text_table

_EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
_OTHER_SYSTEM = re.compile(r"(?i)windows|macos|darwin|\bwin\b|\bmac\b")
_UNUSUAL = re.compile(
    r"(?i)nightly|beta|alpha|head|dev|pypy|jruby|truffle|graal|arm|aarch|musl|rc\d|\dt$|-ea$"
)
Context = dict[str, str]
"""Values by full name, such as `matrix.os`. With the key `matrix`, a name that the matrix lacks is empty."""


def filled(template: str, context: Context) -> str:
    """Expressions that cannot be decided are left in place."""

    def replacement(expression: re.Match[str]) -> str:
        value = evaluate(expression[1], context)
        return expression[0] if value is None else value

    return _EXPRESSION.sub(replacement, template)[:100_000]


def is_false(condition: str, context: Context) -> bool:
    return evaluate(_EXPRESSION.sub(r"\1", condition), context) in ("", "false")


def evaluate(expression: str, context: Context) -> str | None:
    """Names, literals, comparisons, `!`, `&&` and `||`. None for anything else."""
    expression = expression.strip()
    if re.search(r"(?<!\w)\(", expression):
        return None
    for operator, stops_at in (("||", True), ("&&", False)):
        if operator in expression:
            values = [evaluate(part, context) for part in expression.split(operator)]
            decisive = (v for v in values if v is not None and (v not in ("", "false")) == stops_at)
            if None in values:
                return None if stops_at else next(decisive, None)
            return next(decisive, values[-1])
    if found := re.fullmatch(r"(.+?)([=!]=)(.+)|(startsWith|contains)\((.+?),(.+)\)", expression):
        left, right = (evaluate(side, context) for side in (found[1] or found[5], found[3] or found[6]))
        if left is None or right is None:
            return None
        left, right = left.lower(), right.lower()
        answers = {"==": left == right, "!=": left != right, "contains": right in left}
        return str(answers.get(found[2] or found[4], left.startswith(right))).lower()
    if expression.startswith("!"):
        value = evaluate(expression.lstrip("!"), context)
        return None if value is None else str(value in ("", "false")).lower()
    if literal := re.fullmatch(r"'([^']*)'|(true|false|[\d.]+)", expression):
        return literal[1] or literal[2] or ""
    value = context.get(
        expression, context.get("matrix") if re.fullmatch(r"matrix\.[\w.-]+", expression) else None
    )
    return None if value is None or "${{" in value else value


def is_other_system(label: str) -> bool:
    return bool(_OTHER_SYSTEM.search(label))


def matrix_row(matrix: Any) -> Context:
    """The most ordinary combination of a matrix: Linux, and a recent stable version."""
    axes = {name: values for name, values in table(matrix).items() if name not in ("include", "exclude")}
    row: Context = {}
    for name, values in axes.items():
        row |= _ordinary([_flat(f"matrix.{name}", value) for value in items(values)])
    extras = [_flat("matrix", extra) for extra in items(matrix, "include")]
    if not axes:
        row = _ordinary(extras)
    for extra in extras if axes else ():
        if all(row.get(name, value) == value for name, value in extra.items()):
            row |= extra
    is_computed = not row or any("${{" in value for value in row.values())
    return row if is_computed else row | {"matrix": ""}


def _flat(name: str, value: Any) -> Context:
    if isinstance(value, dict):
        return {f"{name}.{key}": item for key, item in text_table(value).items()}
    return {name: text(value)}


def _ordinary(rows: list[Context]) -> Context:
    def oddness(row: Context) -> tuple[int, int]:
        unusual = sum(9 * is_other_system(v) + bool(_UNUSUAL.search(v)) for v in row.values())
        # Node's odd releases live for half a year.
        odd = any("node" in name and re.match(r"\d[13579]\b", value) for name, value in row.items())
        return unusual + odd, len(row)

    def version(row: Context) -> list[int]:
        numbers = (value for value in row.values() if re.fullmatch(r"\d{1,4}(\.\d{1,4})*(\.x)?", value))
        return [int(part) for part in re.findall(r"\d+", next(numbers, ""))]

    least = min(map(oddness, rows), default=None)
    plain = [row for row in rows if oddness(row) == least]
    if stable := [row for row in plain if "stable" in row.values()]:
        return stable[0]
    # The newest of several versions is often not released yet.
    numbered = sorted(filter(version, plain), key=version)
    return numbered[-2] if len(numbered) > 2 else (numbered[-1:] or plain or [{}])[0]
