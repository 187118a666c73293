"""Other people's text stays text."""

from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from setpoint.forge.marker import marker, read_marker
from setpoint.system import log
from setpoint.text.markdown import code, defuse, inline, prose
from setpoint.text.redact import redact

PIECES = [
    "```",
    "````py",
    "~~~",
    "\n",
    "\n\n",
    "- ",
    "> ",
    "    ",
    "<!--",
    "<pre>",
    "<?",
    "|",
    "`",
    "x",
    marker("other"),
]
nasty = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(nasty, st.integers(1, 60))
def test_nothing_swallows_the_proof_or_forges_a_marker(text, limit):
    for safe in (prose(text, limit), "a " + inline(text), "a " + code(text)):
        assert MarkdownIt().render(f"{safe}\n\n### Proof").endswith("<h3>Proof</h3>\n")
        assert not read_marker(safe)


@pytest.mark.parametrize(
    "text",
    [
        "@team",
        "(@o/team)",
        "&#64;team",
        "Fixes #1",
        "closed: o/r#1",
        "resolves https://example.com/o/r/issues/1",
        "fix GH-1",
        "[skip ci]",
    ],
)
def test_mentions_and_closing_words_are_broken_up_and_read_the_same(text):
    assert defuse(text) != text and defuse(text).replace("\u200b", "") == text


def test_ordinary_text_is_left_alone():
    text = "Fixed the prefix #tag; mail a@example.com, see #12."
    assert defuse(text) == text


def test_log_lines_run_no_command(capsys):
    log.say("a\r::error::x\n  ::stop-commands::t\n\x1b[0m::add-mask::y and ##[error]z")
    log.annotate("error", "100%\n::error::x", file="a,b:c")
    *said, annotation = capsys.readouterr().err.splitlines()

    assert not any(line.lstrip().startswith("::") or "##[" in line or "\x1b" in line for line in said)
    assert annotation == "::error file=a%2Cb%3Ac::100%25%0A: :error::x"


def test_secrets_go_by_value_by_encoding_and_by_shape():
    token = "ghs_1_" + "a" * 40 + "." + "b" * 40
    text = f"made-up-key {b64encode(b'made-up-key').decode()} {token} risk-assessment-of-the-whole-plan"
    assert (
        redact(text, ["made-up-key", "a"])
        == "[redacted] [redacted]= [redacted] risk-assessment-of-the-whole-plan"
    )
