import sys

import click

from setpoint.cli.console import json_option, print_json, show
from setpoint.config.typed_yaml import decode_text
from setpoint.feedback.classifier import classify


@click.command(context_settings={"ignore_unknown_options": True})  # a reply may start with a dash
@click.argument("text")
@click.option("--skill", metavar="NAME", help="The skill whose output the reply answers.")
@json_option
def command(text: str, skill: str | None, as_json: bool) -> None:
    """Show how the rules classify a reply.

    With `-` for TEXT, it is read from standard input. Nothing is stored or sent.
    """
    result = classify(decode_text(sys.stdin.buffer.read()) if text == "-" else text, skill)
    if as_json:
        return print_json(result, kept=result.is_kept, needs_batch_review=result.needs_batch_review)
    show(f"{result.input_type}, confidence {result.confidence:.2f}", bold=True)
    show(result.reason)
    fate = (
        "keep it for batch review"
        if result.needs_batch_review
        else "keep it"
        if result.is_kept
        else "drop it"
    )
    return show(f"A loop would {fate}.")
