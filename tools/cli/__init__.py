"""The `touchline` command."""

import ast
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import click

from touchline.runtime import VERSION
from touchline.runtime.errors import TouchlineError
from touchline.tools import commands


def _summary(name: str) -> str:
    """The first line of a command's help, read without importing it."""
    module = ast.parse(Path(commands.__path__[0], f"{name}.py").read_text(encoding="utf-8"))
    function = next(
        node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == "command"
    )
    return (ast.get_docstring(function) or "").partition("\n")[0]


class LazyCommands(click.Group):
    """Imports only the command that is asked for, so `touchline stop` never waits for numpy."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(name)) for name in self.list_commands(ctx)])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (TouchlineError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(VERSION)
def main() -> None:
    """Run a humanoid soccer robot and coach it by showing it what to do.

    Exit codes: 0 done, 1 failed or refused, 2 wrong usage.
    """
