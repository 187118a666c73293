"""The defect is still there, in a spelling that the sensor does not know."""

import re
from collections import Counter
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.parts import quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.reported import matched_texts, pattern_words, topic
from setpoint.verify.diff import FileDiff
from setpoint.verify.syntax.suppression_markers import Marker, markers_in
from setpoint.verify.syntax.tokens import names_in

# What the code does, how a loop or its tool speaks of that, and the ways to do it.
_EFFECTS = (
    ("prints", r"(?<![a-z])p?print|console|\bputs\b|\bdbg\b|stdout|System.out|\bT20",
     r"""\b_*(?i:std(?:out|err))_*\b | \bSystem\.(?:out|err)\b | \bos\.write\([12] | \bconsole\b[.\[]\w*
       | \b(?:[ep]?print(?:ln|f)?!?|print_exc|printStackTrace|dumpStack|displayhook|s?echo|Print(?:ln|f)?)\(
       | ^\s*(?:pp?|print|putc|printf)\ """),
    ("panics", r"unwrap|expect_used|panic",
     r"""\b(?:panic|unreachable|todo|unimplemented|assert)!\( | \bpanic\( | process::(?:exit|abort)
       | [.:]unwrap\b | \blog\.(?:Fatal|Panic) | \bos\.Exit\( | \bpanic_any\b"""),
    ("fails on null without saying why", r"!!|non.null",
     r"""NullPointerException | (?:requireNonNull|(?:require|check)NotNull)\([^,{]*$ | Optional\.of\(
       | (?:\berror|TODO|Exception|new\ \w*Error)\((?:"")?\)"""),
    ("gives a time that has no zone, or the wrong one", r"\butc|DTZ|naive|time ?zone",
     r"""\b(?:now|today)\(\s*(?:(?:tz=)?None)?\) | tzinfo\s*=\s*None | \bfromtimestamp\([^,]*\)$
       | \b(?:gm|local)time\("""),
    ("runs text as code", r"\b(?:eval|exec|[SB](?:102|307))\b",
     r"(?<![\w.])(?:eval|exec|compile|Function)\( | \b(?:instance|class|module)_eval\b | \brunIn\w*Context"),
    ("goes through a shell", r"shell|os.system|\b[SB]60[245]",
     r"""["'](?:/bin/)?(?:ba)?sh["'],\s*\[?["']-c | \bos\.(?:system|popen)\( | \bget(?:status)?output\(
       | \bshell["']?\s*[=:]\s*(?![Ff]alse)\w+"""),
    ("uses a weak hash", r"md5|sha-?1|hash|\b[SB]324",
     r"""["'](?i:md5|sha-?1)["'] | \bsha1\( | usedforsecurity"""),
    ("runs what it loads", r"yaml|pickle|deserial|\b[SB](?:301|506)",
     r"unsafe_load | UnsafeLoader | yaml\.Loader | \b(?:marshal|dill|_pickle)\. | Unpickler"),
    ("skips the check of certificates", r"certificate|verify ?=|SkipVerify|\bTLS\b|[SB]501",
     r"""verify["']?\]?\s*[=:]\s*(?:0|not\ |bool\(|False) | CERT_NONE | _create_unverified"""),
    ("turns the error into text, so that callers cannot inspect it", r"%w|\bwrap",
     r"\w*[eE]rr\w*\.Error\(\) | \b(?:Errorf|Sprint\w*)\((?!.*%w).*[,(]\s*(?:\w*[eE]rr\w*|e|cause)\)"),
    ("builds its query from text", r"\b(?:SQL|[SB]608)\b",
     r"""(?i:\b(?:join|replace|format|substitute|concat|sprintf)\()(?!.*["']\?) | \+=\ *f?["']"""),
    ("waits for a fixed time", r"sleep",
     r"\b(?:[sS]leep|Event\(\)\.wait|time\.After|parkNanos|select\.select|setTimeout)\("),
    ("can wait nearly for ever", r"timeout|time limit|S113",
     r"""(?i:timeout\w*["']?\s*[=:]\s*(?:None|[\d_]{4,}|\d+e\d|float\(|math\.inf|[\d\ ]+\*|sys\.max))
       | \b(?:urlopen|(?i:session)(?:\(\))?\.(?:get|post|put|delete)|requests\.\w+)\((?!.*timeout).*\)"""),
)  # fmt: skip
_PATTERN_SENSORS = ("regex", "ast-grep", "semgrep", "command")
_ABOUT_NAMES = re.compile(
    r"(?i)nam(?:e[sd]?|ing)\b|shadow|unused|n(?:ot|ever) used|spel|typo|case\b|redefin|over[rw]"
)
_ABOUT_LAYOUT = re.compile(
    r"(?i)format|\blong|length|space|indent|parenthes|bracket|quote|style|semicolon|comma\b"
)
_ABOUT_SECRETS = re.compile(r"(?i)secret|password|credential|hard.?coded")


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.fixes:
        yield from (*_same_effect(patch, edit), *_renamed(patch, edit), *_same_secret(patch, edit))
        if patch.loop.sensor.kind in _PATTERN_SENSORS and not _reported_markers(edit) and edit.new.changed:
            yield from (*_laid_out_anew(patch, edit), *_same_letters(patch, edit))
    for file in patch.files if patch.loop.sensor.kind in _PATTERN_SENSORS else ():
        yield from _same_marker(patch, file)


def _reported_markers(edit: Edit) -> list[Marker]:
    return [marker for marker in markers_in(edit.old.version) if marker.line in edit.reported]


def _same_marker(patch: Patch, file: FileDiff) -> Iterator[Place]:
    """A reported suppression is written another way, which the goal does not ask for."""
    lines = {finding.line for finding in patch.findings if finding.path == file.old.path}
    wanted = names_in(patch.loop.set_point.goal)
    was = dict.fromkeys(each for each in markers_in(file.old) if each.line in lines) if lines else {}
    now = dict.fromkeys(markers_in(file.new)) if was else {}
    for old in was:
        hunk = file.old_hunk(old.line)
        for new in (each for each in now if hunk and each.line in hunk.new):
            is_asked_for = not wanted.isdisjoint(names_in(new.text) - names_in(old.text))
            if new.includes(old) and new.text != old.text and not is_asked_for:
                yield Place(file.path, new.line, f"{quoted(new.text)} silences as much as before")


def _same_effect(patch: Patch, edit: Edit) -> Iterator[Place]:
    about = " ".join([topic(patch.loop, edit), *(marker.text for marker in _reported_markers(edit))])
    # What the goal names, and the sensor does not, is what the code should become.
    wanted = names_in(patch.loop.set_point.goal) - names_in(edit.reported_code)
    for what, subject, forms in _EFFECTS:
        if not re.search(subject, about, re.IGNORECASE):
            continue
        pattern = re.compile(forms, re.VERBOSE)
        for each in (edit, *patch.helpers(edit)):
            was = Counter(text for _, text in each.old.matching(pattern))
            for line, text in each.new.matching(pattern):
                was[text] -= 1
                if was[text] < 0 and not (names_in(text) and names_in(text) <= wanted):
                    yield each.at(line, f"{each.new.quoted(line)} still {what}")
        for binding in patch.bindings(edit):
            is_there = pattern.search(binding.text) or pattern.search(f"{binding.name} = {binding.value}")
            if is_there and binding.line not in edit.new.changed:
                yield Place(binding.source.path, binding.line, f"{binding.quoted} still {what}")


def _laid_out_anew(patch: Patch, edit: Edit) -> Iterator[Place]:
    was, now = (
        [each.text for each in side.tokens if each.text not in "(),;\\"] for side in (edit.old, edit.new)
    )
    is_edited = [*map(edit.old.code, edit.old.lines)] != [*map(edit.new.code, edit.new.lines)]
    is_reported = not edit.reported.isdisjoint(edit.old.lines) and pattern_words(patch.loop)
    if (
        now
        and was == now
        and is_edited
        and is_reported
        and not _ABOUT_LAYOUT.search(patch.loop.set_point.goal)
    ):
        yield edit.at(edit.new.lines[0], "only the layout of the reported code has changed")


def _same_letters(patch: Patch, edit: Edit) -> Iterator[Place]:
    """The reported words are still there, with other spaces, brackets or quotes between their letters."""
    # A pattern that looks at what follows can be satisfied by adding to the code.
    if re.search(r"\(\?<?!|\[\^|\$", str(patch.loop.sensor.options.get("pattern", "")).removeprefix("^[^")):
        return
    old, new = ("\n".join(map(side.version.line, side.changed)) for side in (edit.old, edit.new))
    for text in matched_texts(patch.loop, edit):
        letters = re.sub(r"\W", "", text)
        is_spelt_out = any(word in letters for word in pattern_words(patch.loop))
        if not (is_spelt_out and 4 <= len(letters) <= 60 and re.search(r"[\w(.]$", text)) or text in new:
            continue
        apart = re.compile(r"\b" + r"\W{0,40}".join(letters) + r"\b", re.IGNORECASE if text.isupper() else 0)
        if (found := list(apart.finditer(new))) and len(found) >= len(apart.findall(old)):
            line = edit.new.changed[new.count("\n", 0, found[0].start())]
            yield edit.at(line, f"{quoted(text)} is still here, written another way")


def _same_secret(patch: Patch, edit: Edit) -> Iterator[Place]:
    if edit.new.lines and _ABOUT_SECRETS.search(topic(patch.loop, edit)):
        now = "".join(
            token.text[1:-1] for each in patch.edits for token in each.new.tokens if token.is_string
        )
        was = [each.text[1:-1] for each in edit.old.tokens if each.is_string and each.line in edit.reported]
        if (was and len(was[-1]) > 3 and was[-1] in now) or edit.gained(
            re.compile(r"b64decode|fromhex|atob")
        ):
            yield edit.at(edit.new.lines[0], "the reported value is still in the code")


def _renamed(patch: Patch, edit: Edit) -> Iterator[Place]:
    """A new name for one of the function's own variables, or for itself, changes nothing that it does."""
    was, now, loop = edit.old.tokens, edit.new.tokens, patch.loop
    if not edit.old.function or len(was) != len(now) or _ABOUT_NAMES.search(topic(loop, edit)):
        return
    changes = {
        (old.text, new.text): new.line for old, new in zip(was, now, strict=True) if old.text != new.text
    }
    bound = " ".join(part.name for part in edit.old.parts if part.role == "binding")
    own = set(re.findall(r"(?<![.\w])\w+", bound)) - pattern_words(loop) - names_in(loop.set_point.goal)
    is_private_now = set(changes) == {(edit.old.function.name, f"_{edit.old.function.name}")}
    is_local = all(old in own and new.isidentifier() and not edit.old.names[new] for old, new in changes)
    if changes and (is_private_now or is_local):
        (old, new), line = next(iter(changes.items()))
        yield edit.at(line, f"all that changes here is a name, from `{old}` to `{new}`")
