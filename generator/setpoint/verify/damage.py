"""What a careless tool does to a file beside the edit that was meant: bytes, line ends and the run bit."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from setpoint.model.loop import Loop
from setpoint.verify.change import Doubt, Objection
from setpoint.verify.diff import FileDiff

_EXECUTABLE = "100755"
_UNDECODED = re.compile("[\udc80-\udcff]")
_WIDE = re.compile(r"[^\x00-\x7f]+")
# What the options of a sensor look like that measures these very things.
_MEASURES_IT = re.compile(
    r"(?i)\\r(?!\\n)|\\x|\\ufeff|crlf|\beol\b|line-?(?:break|ending)|\bEXE|\bbom\b|executable|iconv|utf-?8|ascii"
)


def damage(loop: Loop, file: FileDiff) -> Iterator[Objection]:
    run = loop.sensor.run.run if loop.sensor.run else ""
    may_be_the_fix = _MEASURES_IT.search(" ".join([run, *map(str, loop.sensor.options.values())]))
    for line, what, remedy in (*_run_bit(file), *_encoding(file), *_line_ends(file)):
        yield (
            Doubt(file.path, line, what)
            if may_be_the_fix
            else Objection(file.path, line, f"{what}; {remedy}")
        )


def _run_bit(file: FileDiff) -> Iterator[tuple[int | None, str, str]]:
    is_no_script_now = file.old.data.startswith(b"#!") and not file.new.data.startswith(b"#!")
    if file.old.mode == _EXECUTABLE != file.new.mode and not is_no_script_now:
        yield None, "it is no longer executable", "restore that with `chmod +x`"


def _encoding(file: FileDiff) -> Iterator[tuple[int | None, str, str]]:
    old, new = file.old, file.new
    remedy = "restore the file, and edit it with a tool that keeps its other bytes"
    wide = next((number for number, text in file.added if not text.isascii()), None)
    if old.is_binary != new.is_binary:
        yield 1, "its encoding has changed", remedy
    elif new.text.count("\ufffd") > old.text.count("\ufffd"):
        line = next((number for number, text in file.added if "\ufffd" in text), None)
        yield line, "some of its characters have turned into U+FFFD", remedy
    elif old.data.startswith(BOM_UTF8) != new.data.startswith(BOM_UTF8) and old.text and new.text:
        yield (
            1,
            f"it has {'lost its' if old.data.startswith(BOM_UTF8) else 'gained a'} byte order mark",
            remedy,
        )
    elif wide and bool(_UNDECODED.search(old.text)) != bool(_UNDECODED.search(new.text)):
        yield wide, f"it is {'no longer' if _UNDECODED.search(new.text) else 'now'} UTF-8", remedy
    elif line := _garbled(file):
        yield line, "the characters beyond ASCII on this line are garbled or lost", remedy


def _garbled(file: FileDiff) -> int | None:
    """A line that was read in one encoding and written in another."""
    wrong = set()
    for text in (text for _, text in file.removed if not text.isascii()):
        data = text.encode(errors="surrogateescape")
        wrong |= {data.decode("latin-1"), data.decode("cp1252", "ignore"), data.decode(errors="ignore")} - {
            text
        }
        wrong |= {_WIDE.sub(lambda run: "?" * len(run[0]), each) for each in (text, data.decode("latin-1"))}
    return next((number for number, text in file.added if text in wrong), None)


def _line_ends(file: FileDiff) -> Iterator[tuple[int | None, str, str]]:
    crlf = file.old.data.count(b"\r\n")
    usual = {ending for ending, n in (("CRLF", crlf), ("LF", file.old.data.count(b"\n") - crlf)) if n}
    was = {text for _, text in file.removed}
    last = len(file.new.lines) + file.new.text.endswith("\n")
    for number, text in file.added if usual else ():
        twin = text[:-1] if text.endswith("\r") else text + "\r"
        is_turned = twin in was and text not in was and bool(text.strip()) and len(usual) > 1
        if number < last and (_ending(text) not in usual or is_turned):
            yield (
                number,
                f"this line now ends in {_ending(text)}",
                f"keep the file's {_ending(twin)} line ends",
            )
            return


def _ending(line: str) -> str:
    return "CRLF" if line.endswith("\r") else "LF"
