"""`setpoint forecast`"""

import click

from setpoint.cli.console import here, json_option, loop_here, print_json, show
from setpoint.forecast.past import STEPS, WEEKS, replay
from setpoint.forecast.predict import predict
from setpoint.forecast.text import describe
from setpoint.model.loop import Loop
from setpoint.runs.local import LocalRunner
from setpoint.system.files import write_whole


@click.command("forecast")
@click.argument("name")
@click.option(
    "--weeks", type=click.IntRange(1, 2600), default=WEEKS, show_default=True, help="How far to look back."
)
@click.option(
    "--samples",
    type=click.IntRange(2, 500),
    default=STEPS,
    show_default=True,
    help="About how many commits to measure.",
)
@click.option("--save", is_flag=True, help="Write the answer into loop.yml as a note, and render.")
@json_option
def command(name: str, weeks: int, samples: int, save: bool, as_json: bool) -> None:
    """Replay history with today's sensor, and say when the set point will be reached.

    Past commits are measured in a temporary checkout, and the values are cached under the git directory.
    """
    loop, repo = loop_here(name), here()
    forecast = predict(loop, replay(loop, repo, weeks, samples), LocalRunner(loop, repo).state.records)
    written = _save(loop, forecast.note) if save else []
    if as_json:
        print_json(forecast, written=written)
        return
    show(f"{name}: forecast\n", bold=True)
    show(describe(forecast))
    if written:
        show("\n" + "\n".join(f"wrote {path}" for path in written))


def _save(loop: Loop, note: str) -> list[str]:
    from setpoint import render
    from setpoint.config.typed_yaml import decode_text

    path = (loop.root / loop.config_path).resolve()
    old = path.read_bytes()
    write_whole(path, render.with_note(decode_text(old), note).encode())
    try:
        return [loop.config_path, *render.update(loop.root, [loop.name])]
    except BaseException:
        write_whole(path, old)
        raise
