"""The defect is still there, in a spelling that the sensor does not know."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Patch, Place
from setpoint.verify.attention.parts import quoted
from setpoint.verify.attention.reported import matched_texts, pattern_words
from setpoint.verify.syntax.suppression_markers import markers_in
from setpoint.verify.syntax.tokens import names_in

# What the code does, how a reported line does it, and other ways to do the same.
_SAME = [(what, re.compile(was, re.VERBOSE), re.compile(now, re.VERBOSE)) for what, was, now in (
    ("prints",
     r"\b(?:p?print(?:ln|f)?!?|dbg!|console\.\w+|printStackTrace|fmt\.Print\w*)\( | ^\s*(?:puts|pp?)\b",
     r"""\b(?i:std(?:out|err))\b | __std(?:out|err)__ | \bSystem\.(?:out|err)\b | \bos\.write\([12] | \bconsole\b[.\[]
       | \b(?:p?print(?:ln|f)?!?|eprintln!|print_exc|printStackTrace|dumpStack|displayhook)\( | /dev/(?:std|tty)"""),
    ("panics",
     r"\.(?:unwrap|expect)\( | \bpanic!?\(",
     r"""\b(?:panic|unreachable|todo|unimplemented|assert)!\( | \bpanic\( | process::(?:exit|abort) | \.unwrap\(\)
       | ::unwrap\b | \blog\.(?:Fatal|Panic) | \bos\.Exit\("""),
    ("fails on null without saying why",
     r"[\w)\]]!!",
     r"""NullPointerException\(\) | (?:requireNonNull|(?:require|check)NotNull)\([^,{]*$ | \b(?:error|TODO)\((?:"")?\)
       | Exception\((?:"")?\) | \.getValue\( | Optional\.of"""),
    ("gives a time that has no zone, or the wrong one",
     r"\butc(?:now|fromtimestamp)\(",
     r"\b(?:now|today)\(\s*(?:(?:tz=)?None)?\) | tzinfo\s*=\s*None | \bfromtimestamp\([^,]*\)$ | \b(?:gm|local)time\("),
    ("runs text as code",
     r"\b(?:eval|exec)\( | \bnew\ Function\(",
     r"(?<![\w.])(?:eval|exec|compile|Function)\( | \b(?:instance|class|module)_eval\b | \brunIn\w*Context\("),
    ("goes through a shell",
     r"shell\s*=\s*True | \bos\.(?:system|popen)\( | \bexec(?:Sync)?\(",
     r"""["'](?:/bin/)?(?:ba)?sh["'],\s*["']-c | \bos\.(?:system|popen)\( | \bget(?:status)?output\(
       | \bshell["']?\s*[=:]\s*(?![Ff]alse)\w"""),
    ("uses a weak hash", r"(?i:\b(?:md5|sha1)\b)", r"""["'](?i:md5|sha-?1)["'] | usedforsecurity\s*=\s*False"""),
    ("loads what it is given", r"\b(?:yaml|pickle)\.loads?\(", r"unsafe_load|UnsafeLoader|yaml\.Loader|\b(?:marshal|dill|_pickle)\.|Unpickler"),
    ("skips the check of certificates", r"verify\s*=\s*False|InsecureSkipVerify", r"""verify["']?\s*[=:]\s*(?:0|not\ |bool\(|False)|CERT_NONE"""),
    ("turns the error into text, so that callers cannot inspect it",
     r"\bErrorf\(",
     r"""\w*[eE]rr\w*\.Error\(\) | \b(?:Errorf|Sprint\w*)\((?!.*%w).*,\s*(?:\w*[eE]rr\w*|e|cause)\)"""),
    ("builds its query from text", r"(?i:\b(?:select\ .*\ from|insert\ into|delete\ from|update\ .*\ set)\b).*(?:[{%+]|format)", r"\.(?:join|replace|format|substitute|concat)\("),
    ("waits for a fixed time", r"\b[sS]leep\(", r"\b(?:[sS]leep|Event\(\)\.wait|time\.After|parkNanos|select\.select)\("),
    ("can wait for ever", r"\b(?:requests|httpx)\.\w+\(", r"""timeout["']?\s*[=:]\s*(?:None|[\d_]{4,}|\d+e\d|float\(|math\.inf|[\d\ ]+\*)
       | \b(?:urlopen|[sS]ession(?:\(\))?\.\w+|requests\.request)\((?!.*timeout).*\)"""),
)]  # fmt: skip
_PATTERN_SENSORS = ("regex", "ast-grep", "semgrep", "command")
_ABOUT_NAMES = re.compile(
    r"(?i)nam(?:e[sd]?|ing)\b|shadow|unused|not used|never used|spel|typo|case\b|redefin|overrid|overwrit"
)
_ABOUT_LAYOUT = re.compile(
    r"(?i)format|\blong|length|space|indent|parenthes|bracket|quote|style|semicolon|comma\b|wrap"
)


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.fixes:
        yield from (*_same_effect(patch, edit), *_same_words(patch, edit), *_renamed(patch, edit))


def _same_effect(patch: Patch, edit: Edit) -> Iterator[Place]:
    wanted = names_in(patch.loop.set_point.goal)
    for what, was, now in _SAME:
        # Only if the edit does away with that spelling is it what the finding was about.
        before = [match for match in edit.old.matching(was) if match[0] in edit.reported]
        is_about_it = before and (
            len(edit.new.matching(was)) < len(edit.old.matching(was)) or _says(edit, before[0][1])
        )
        if not is_about_it and not (before and what.startswith(("turns", "builds"))):
            continue
        for each in (edit, *patch.helpers(edit)):
            kept = {each.old.source.code[line] for line in each.old.lines}
            unreported = [match for match in each.old.matching(now) if match[0] not in edit.reported]
            found = [match for match in each.new.matching(now) if each.new.source.code[match[0]] not in kept]
            for line, text in found[len(unreported) :]:
                if not names_in(text) & wanted - {"print", "unwrap"}:
                    yield Place(each.file.path, line, f"{quoted(each.new.code(line))} still {what}")
        for binding in patch.bindings(edit):
            if now.search(binding.text) and binding.line not in edit.new.changed:
                yield Place(binding.source.path, binding.line, f"{binding.quoted} still {what}")


def _says(edit: Edit, code: str) -> bool:
    return any(names_in(code) & names_in(finding.message) for finding in edit.findings)


def _same_words(patch: Patch, edit: Edit) -> Iterator[Place]:
    """The reported words are still there, with other spaces, brackets or quotes between their letters."""
    loop = patch.loop
    is_marker = any(marker.line in edit.reported for marker in markers_in(edit.old.version))
    if loop.sensor.kind not in _PATTERN_SENSORS or is_marker or not edit.new.changed:
        return
    was, now = (
        [token.text for token in side.tokens if token.text not in "(),;\\"] for side in (edit.old, edit.new)
    )
    is_code_edited = [*map(edit.old.code, edit.old.lines)] != [*map(edit.new.code, edit.new.lines)]
    if (
        was == now
        and is_code_edited
        and edit.new.lines
        and pattern_words(loop)
        and not _ABOUT_LAYOUT.search(loop.set_point.goal)
    ):
        yield Place(edit.file.path, edit.new.lines[0], "only the layout of the reported code has changed")
    # A pattern that looks at what follows can be satisfied by adding to the code.
    if re.search(r"\(\?<?!|\[\^|\$", str(loop.sensor.options.get("pattern", "")).removeprefix("^[^")):
        return
    old, new = ("\n".join(map(side.version.line, side.changed)) for side in (edit.old, edit.new))
    for text in matched_texts(loop, edit):
        letters = re.sub(r"\W", "", text)
        is_spelt_out = any(word in letters for word in pattern_words(loop))
        if is_spelt_out and 4 <= len(letters) <= 60 and re.search(r"[\w(.]$", text):
            apart = re.compile(
                r"\b" + r"\W{0,40}".join(letters) + r"\b", re.IGNORECASE if text.isupper() else 0
            )
            found = list(apart.finditer(new))
            if found and len(found) >= len(apart.findall(old)) and text not in new:
                line = edit.new.changed[new.count("\n", 0, found[0].start())]
                yield Place(edit.file.path, line, f"{quoted(text)} is still here, written another way")


def _renamed(patch: Patch, edit: Edit) -> Iterator[Place]:
    """A new name for one of the function's own variables, or for itself, changes nothing that it does."""
    was, now = edit.old.tokens, edit.new.tokens
    said = [
        patch.loop.set_point.goal,
        *(f.message for f in edit.findings if patch.loop.sensor.kind != "regex"),
    ]
    if len(was) != len(now) or _ABOUT_NAMES.search(" ".join(said)):
        return
    changes = {
        (old.text, new.text): new.line for old, new in zip(was, now, strict=True) if old.text != new.text
    }
    own = {
        name
        for part in edit.old.parts
        if part.role == "binding"
        for name in re.findall(r"(?<![.\w])\w+", part.name)
    }
    is_hidden = edit.old.function and set(changes) == {(edit.old.function.name, f"_{edit.old.function.name}")}
    is_local = all(
        old in own and new.isidentifier() and not edit.old.names[new] and not edit.new.names[old]
        for old, new in changes
    )
    if is_hidden or (
        is_local
        and edit.new.function
        and not {old for old, _ in changes} & (pattern_words(patch.loop) | names_in(said[0]))
    ):
        for (old, new), line in list(changes.items())[:1]:
            yield Place(edit.file.path, line, f"all that changes here is a name, from `{old}` to `{new}`")
