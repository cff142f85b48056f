"""The `crescent` command. Each subcommand is the `command` of the module with its name."""

import gc
import importlib
import os
import sys
from contextlib import suppress
from typing import Any

import click

from crescent_cli.cli.output import StandardOutputError, discard_standard_output, prepare_standard_streams
from crescent_cli.engine.compiling import still_compiling
from crescent_cli.engine.garbage import collect_less_at_first
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.version import __version__

_FOR_RUNS = "simulate", "report", "diagnose", "tune", "deals", "policies"
COMMANDS = (*_FOR_RUNS, "show", "solve", "review", "verify", "replay", "play")
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


class _LazyGroup(click.Group):
    """Imports only the subcommand that is asked for, to start quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EOFError as error:  # click would take it for an interrupt
            raise CrescentError(f"a file or a pipe ended too soon: {error!r}") from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="crescent")
def crescent() -> None:
    """Answer questions about Crescent Solitaire by playing it at scale.

    \b
    Examples:
      crescent simulate --deals 100000
      crescent report
      crescent solve 17
    """


def run(arguments: list[str] | None = None) -> int:
    """Runs a command line and returns its exit status. An expected error becomes one line."""
    try:
        try:
            status = crescent.main(arguments, prog_name="crescent", standalone_mode=False)
        finally:
            sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_INPUT
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "crescent"
        return _fail(f"{' '.join(error.format_message().split())} See '{path} --help'.", BAD_INPUT)
    except click.ClickException as error:
        return _fail(error.format_message(), BAD_INPUT)
    except CrescentError as error:
        return _fail(str(error), BAD_INPUT if isinstance(error, InputError) else FAILED)
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except (StandardOutputError, BrokenPipeError) as error:
        discard_standard_output()
        # A reader that has left, such as `head`, wanted no more.
        return FAILED if isinstance(error.__cause__ or error, BrokenPipeError) else _fail(str(error), FAILED)
    return status if isinstance(status, int) else 0


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {message}", err=True)
    return status


def main() -> None:
    """The console script."""
    # Our matrices are small, and starting OpenBLAS's threads takes longer than importing numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_less_at_first()
    prepare_standard_streams()
    status = run()
    with suppress(KeyboardInterrupt):
        if not still_compiling():
            gc.freeze()  # or Python would go through every object several times as it ends
            sys.exit(status)
    # Ctrl-C left a thread compiling, and Python's own clean-up would pull LLVM from under it.
    os._exit(status)
