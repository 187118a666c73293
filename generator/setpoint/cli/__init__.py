"""The command line: a file per command, which parses, calls and prints."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from setpoint import __version__
from setpoint.errors import SetpointError

# Listed here so that `--help` imports none of them.
COMMANDS = {
    "Set up": {
        "demo": "Watch a loop reach its set point in a sample repository.",
        "scan": "Read the repository and propose loops.",
        "init": "Design a loop and write its files.",
        "render": "Rewrite the generated files from loop.yml.",
        "check": "Find mistakes, drift and missing files.",
        "remove": "Delete a loop's files.",
    },
    "Run": {
        "sense": "Measure the work tree.",
        "control": "Pick the next batch.",
        "actuate": "Run the actuator in the work tree.",
        "verify": "Verify the work tree against a base.",
        "run": "Run one whole cycle, ending in a branch.",
        "iterate": "Apply feedback to the current branch.",
        "dampen": "Report the findings that HEAD adds.",
        "ci": "The steps of the generated workflow.",
    },
    "Steer": {
        "status": "Show the trend, runs and cost.",
        "forecast": "Say when the set point will be reached.",
        "pause": "Stop a loop.",
        "resume": "Let a paused loop go on.",
        "parked": "List or release parked findings.",
        "heal": "Diagnose failures and repair the skill.",
        "feedback": "Classify corrections and report incidents.",
        "fleet": "Run one preset in many repositories.",
    },
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            from setpoint.config.typed_yaml import suggestion

            ctx.fail(f"there is no command `{cmd_name}`; {suggestion(cmd_name, self.list_commands(ctx))}")
        command: click.Command = import_module(f"setpoint.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(8), summary) for name, summary in section.items()])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C", "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False), help="Work in DIR."
)
@click.version_option(__version__, message="setpoint %(version)s")
def setpoint(folder: str | None) -> None:
    """Drive one measurable property of a repository to a target, in small verified pull requests."""
    if folder:
        os.chdir(folder)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    args = list(sys.argv[1:] if arguments is None else arguments)
    gc.set_threshold(100_000)  # imports and findings make many objects and next to no cycles
    # A cancelled job cleans up as Ctrl-C does.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        sys.exit(setpoint.main(args, prog_name="setpoint", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        failure = (
            2,
            error.format_message(),
            f"see `{context.command_path if context else 'setpoint'} --help`",
        )
    except SetpointError as error:
        failure = (error.exit_code, error.message, error.help)
    except (KeyboardInterrupt, click.Abort):
        failure = (130, "interrupted", "run the command again to start afresh")
    except OSError as error:
        failure = (3, str(error), "check the path, its permissions and the free space")
    finally:
        gc.freeze()  # spares the interpreter a last collection of everything
    _fail(*failure, as_json="--json" in args)


def _fail(code: int, message: str, help: str, *, as_json: bool) -> NoReturn:
    from setpoint.cli.console import print_json, report_error

    report_error(message, help)
    if as_json:
        print_json({"error": {"message": message, "help": help}})
    sys.exit(code)
