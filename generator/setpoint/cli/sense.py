"""`setpoint sense`: measure the work tree."""

import textwrap
from collections import Counter

import click
import msgspec

from setpoint import user_scripts
from setpoint.cli.console import json_option, loop_here, print_json, report_error, show
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.system import log
from setpoint.text.words import count, figure, some

_SHOWN = 10
_WIDTH = 80


@click.command("sense")
@click.argument("name")
@json_option
@click.pass_context
def command(ctx: click.Context, name: str, as_json: bool) -> None:
    """Measure the work tree with the sensor of loop NAME. Exits 3 if the sensor is broken."""
    loop = loop_here(name)
    measured = user_scripts.measure(loop, loop.root)
    if measured.status == "broken":
        cause, _, help = (measured.reason or "").partition("\nhelp: ")
        message, help = f"the sensor is broken: {cause}", help or f"fix `sensor` in {loop.config_path}"
        report_error(message, help)
        if as_json:
            print_json(msgspec.structs.asdict(measured), error={"message": message, "help": help})
        ctx.exit(3)
    if measured.rewrote:
        log.warn(f"the sensor's command rewrote {some(measured.rewrote)}; commit that, or undo it")
    if as_json:
        print_json(measured)
    else:
        _summarise(loop, measured)


def _summarise(loop: Loop, measured: Measurement) -> None:
    value, findings = measured.value or 0, measured.findings
    files = {finding.path for finding in findings if finding.path}
    amount = count(len(findings), "finding") if measured.is_count else figure(value)
    where = f" in {count(len(files), 'file')}" if files and measured.is_count else ""
    show(f"{loop.name}: {amount}{where}" + (f" ({measured.tool})" if measured.tool else ""), bold=True)
    gap = f", gap {figure(measured.gap)}" if measured.gap else ""
    reached = ", reached in what was counted" if measured.uncounted else ", reached"
    show(f"Set point: {loop.set_point}{reached if loop.set_point.is_reached(value) else gap}")
    if measured.readings:
        _wrapped("Median of: " + "; ".join(map(figure, measured.readings)))
    rules = Counter(finding.rule for finding in findings)
    if len(rules) > 1:
        _wrapped("Rules: " + some([f"{rule} {number:,}" for rule, number in rules.most_common()], 6))
    if measured.ignored:
        hiding = sorted({finding.path for finding in measured.ignored_findings if finding.path})
        where = f", in {some(hiding)}" if hiding else ""
        hidden = f"{count(measured.ignored, 'finding')}{where}"
        if measured.ignore_entries is None:
            _wrapped(f"Ignored by the tool's config: {hidden}", fg="yellow")
        else:
            _wrapped(f"Of these, ignored by the tool's config: {hidden}")
    if unneeded := measured.unneeded_entries:
        _wrapped(f"Entries that nothing needs: {some(list(map(str, unneeded)))}")
    omissions = {
        "Unmeasured": measured.unmeasured,
        "Only partly parsed": measured.partly_measured,
        "Reported in no file of the repository": measured.unplaced,
    }
    for label, names in omissions.items():
        if names:
            _wrapped(f"{label}: {some(names, 6)}", fg="yellow")
    if findings:
        show()
    for finding in findings[:_SHOWN]:
        rule = f"{finding.rule}  " if len(rules) > 1 else ""
        start, words = f"  {finding.place}  {rule}", " ".join(finding.message.split())
        if len(start) > _WIDTH - 20:
            show(f"  {finding.place}")
            start = f"    {rule}"
        room = _WIDTH - len(start)
        show((start + (words if len(words) <= room else words[: room - 1] + "…")).rstrip())
    if len(findings) > _SHOWN:
        show(f"  and {len(findings) - _SHOWN:,} more; --json lists them all")


def _wrapped(text: str, **style: object) -> None:
    show(
        textwrap.fill(text, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False),
        **style,
    )
