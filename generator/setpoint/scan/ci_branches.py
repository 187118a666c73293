"""Scripts often ask whether they run in CI. A loop's commands always do, wherever it runs."""

import re

_VARIABLE = r"""["']?\$[{(]?(?:CI|GITHUB_ACTIONS)(?::?-\w*)?[})]?["']?"""
_TEST = (
    rf"(?:\[\[?|test) +(?P<not>! +)?(?:(?P<empty>-z +)|-n +)?{_VARIABLE}"
    r"""(?: +(?P<operator>!=|==?) +["']?(?P<value>\w*)["']?)?(?: +\]\]?)?"""
)
# A branch may hold a plain `if` of its own, one deep.
_BRANCH = r"(?:\bif\b(?:(?!\bfi\b).)*+\bfi\b|(?!\b(?:if|else|elif|fi)\b).)*+"
_FORMS = (
    re.compile(
        rf"\bif +{_TEST}[\s;\\]*then\b(?P<then>{_BRANCH})(?:else\b(?P<else>{_BRANCH}))?fi\b", re.DOTALL
    ),
    re.compile(rf"{_TEST} *(?:&&(?P<then>[^\n;|]*))?(?:\|\|(?P<else>[^\n;]*))?(?=[\n;]|$)"),
)
_MAKE = re.compile(
    r"^if(?:(?P<undefined>n)?def +(?:CI|GITHUB_ACTIONS) *"
    r"|(?P<differs>n)?eq *\(\$[({](?:CI|GITHUB_ACTIONS)[)}], *(?P<value>\w*)\) *)\n"
    r"(?P<then>(?:(?!if|else|endif).*\n)*)(?:else *\n(?P<else>(?:(?!if|else|endif).*\n)*))?endif.*\n?",
    re.MULTILINE,
)


def shell_in_ci(script: str) -> str:
    """Without the branches that are not taken where CI and GITHUB_ACTIONS are `true`."""

    def taken(found: re.Match[str]) -> str:
        if found["then"] is None and found["else"] is None:
            return found[0]
        holds = not found["empty"]
        if found["operator"]:
            holds = (found["value"] == "true") != (found["operator"] == "!=")
        return "\n" + (found["then" if holds != bool(found["not"]) else "else"] or "") + "\n"

    if "CI" in script or "GITHUB_ACTIONS" in script:
        for form in _FORMS:
            script = form.sub(taken, script)
    return script


def make_conditions_as_shell(makefile: str) -> str:
    """Conditions on CI within a recipe become recipe lines, as many as they were, for `shell_in_ci`."""

    def as_shell(found: re.Match[str]) -> str:
        if not all(line[:1] in "\t" for line in (found["then"] + (found["else"] or "")).split("\n")):
            return found[0]
        holds = not found["undefined"]
        if found["value"] is not None:
            holds = (found["value"] == "true") != bool(found["differs"])
        otherwise = "" if found["else"] is None else f"\telse\n{found['else']}"
        return f"\tif [ {'-n' if holds else '-z'} $$CI ]; then\n{found['then']}{otherwise}\tfi\n"

    return _MAKE.sub(as_shell, makefile)
