"""The ``m21nets`` command."""

import warnings
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from m21nets.cli import commands
from m21nets.cli.output import printable, tell
from m21nets.errors import M21NetsError, OptionError
from m21nets.version import __version__


class _Commands(click.Group):
    """Loads a command when it is called, and shows refusals without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
                return super().invoke(ctx)
        except OptionError as error:
            raise click.UsageError(printable(str(error))) from error
        except M21NetsError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(
    "m21nets",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__)
def main() -> None:
    """Find the keys, harmony, motifs and form of scores, and map them for Gephi.

    A SOURCE is a score file (MusicXML, MuseScore, kern, MIDI, ABC, MEI and more), corpus:NAME from
    music21's corpus, or example:NAME. Where several may be given, it may be a folder, an archive
    or a quoted glob too. Try: m21nets analyze
    """
