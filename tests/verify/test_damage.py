"""A good fix is rejected if the tool that made it harmed the rest of the file."""

import pytest

from tests.verify.patches import verdict_of

PATH, PATTERN = "src/a.py", r"\bprint\("
TEXT = 'NAME = "Zoë"\nprint(NAME)\nEND = 1\n'
FIXED = TEXT.replace("print", "log")
CRLF, FIXED_CRLF = (text.replace("\n", "\r\n") for text in (TEXT, FIXED))
DAMAGED = {
    "U+FFFD": (TEXT.encode("latin-1"), FIXED.replace("ë", "\ufffd").encode()),
    "now UTF-8": (TEXT.encode("latin-1"), FIXED.encode()),
    "garbled": (TEXT.encode(), FIXED.encode().decode("latin-1").encode()),
    "lost its byte order mark": (TEXT.encode("utf-8-sig"), FIXED.encode()),
    "now ends in LF": (CRLF.encode(), FIXED.encode()),
    "now ends in CRLF": (TEXT.encode(), FIXED_CRLF.encode()),
    "keep the file's CRLF": (CRLF.encode(), CRLF.replace("print(NAME)\r", "log(NAME)").encode()),
}


def said(verdict):
    return " ".join(each.message for each in verdict.violations if each.guard == "special-files")


@pytest.mark.parametrize("what", DAMAGED)
def test_damage_is_named(project, what):
    before, after = DAMAGED[what]

    assert what in said(verdict_of(project, PATTERN, {PATH: before}, {PATH: after}))


@pytest.mark.parametrize("what", DAMAGED)
def test_the_same_file_may_be_fixed_with_care(project, what):
    before, _ = DAMAGED[what]

    verdict = verdict_of(project, PATTERN, {PATH: before}, {PATH: before.replace(b"print", b"log")})

    assert (verdict.violations, verdict.attention) == ((), ())


def test_a_script_stays_executable(project):
    project.write({PATH: TEXT})
    (project.path / PATH).chmod(0o755)

    def rewrite(project):
        project.write({PATH: FIXED})
        (project.path / PATH).chmod(0o644)

    assert "chmod +x" in said(verdict_of(project, PATTERN, {}, rewrite))
