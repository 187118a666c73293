"""`setpoint render`."""

import click

from setpoint import render
from setpoint.cli.console import here, json_option, print_json, show
from setpoint.config.load import loop_names


@click.command("render")
@click.argument("name", required=False)
@click.option("--force", is_flag=True, help="Also overwrite generated files that were edited by hand.")
@json_option
def command(name: str | None, force: bool, as_json: bool) -> None:
    """Rewrite the generated files of one loop, or of all, from loop.yml.

    Your own files (loop.yml, the scripts, the skill and the memory) are written only if they are missing.
    """
    root = here().path
    changed = render.update(root, [name] if name else None, force)
    written = [path for path in changed if (root / path).exists()]
    if as_json:
        print_json({"written": written, "removed": [path for path in changed if path not in written]})
        return
    for path in changed:
        show(f"{'wrote  ' if path in written else 'removed'} {path}")
    if not changed:
        show("Everything is up to date." if loop_names(root) else "No loops yet: run `setpoint init`.")
