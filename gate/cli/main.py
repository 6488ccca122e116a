"""The `gate` command: finds the subcommands and turns errors into messages and exit codes."""

import atexit
import gc
import importlib
import os
import pkgutil
import signal
from typing import Any

import click

from gate.cli import commands
from gate.errors import GateError
from gate.masking import Masker

INTERRUPTED = 130


class Gate(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                found = importlib.import_module(f"{commands.__name__}.{module.name}")
                command: click.Command = found.command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            message, code = "Interrupted. Nothing was decided.", INTERRUPTED
        except GateError as error:
            message, code = f"Error: {error}", error.exit_code
        except Exception as error:
            if os.environ.get("GATE_DEBUG"):
                raise
            message = (
                f"INCONCLUSIVE: the gate crashed ({type(error).__name__}: {error}). "
                "Set GATE_DEBUG=1 for the traceback."
            )
            code = GateError.exit_code
        click.echo(Masker(os.environ).mask(message), err=True)
        raise click.exceptions.Exit(code)


@click.group(cls=Gate, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="prompt-quality-gate", prog_name="gate")
def gate() -> None:
    """Tell whether a change to a prompt made it worse, and which line did it."""


def main() -> None:
    # A CI system's SIGTERM unwinds like Ctrl-C, so that answers are saved and checks closed.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The last search for cycles frees nothing that exiting would not, and is 15% of a short run.
    atexit.register(gc.freeze)
    gate(prog_name="gate")
