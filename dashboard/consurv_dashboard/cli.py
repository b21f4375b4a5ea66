"""The `consurv` command."""

import atexit
import gc
import importlib
import os
import pkgutil
from typing import Any

import click

from consurv.errors import InputError
from consurv.failures import describe
from consurv.questions import Question
from consurv_dashboard import commands
from consurv_dashboard.commands.server_options import server_options


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Finds its subcommands in `commands/`, and turns what users can fix into a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (
            module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)
        )
        return sorted(name for name in names if self.get_command(ctx, name))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("-", "_")
        if name not in {module.name for module in pkgutil.iter_modules(commands.__path__)}:
            return None
        return getattr(importlib.import_module(f"{commands.__name__}.{name}"), "command", None)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[Any, Any, list[str]]:
        """Click would let the later of two values win, in silence."""
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            parser = command.make_parser(click.Context(command, ignore_unknown_options=True))
            *_, given = parser.parse_args(list(rest))
            for one in given:
                single = isinstance(one, click.Option) and not (one.multiple or one.is_flag)
                if single and given.count(one) > 1:
                    raise Refusal(f"{one.opts[0]} is given twice. Keep the one that you mean.")
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # as in `consurv list | head`: click leaves quietly
        except Question as question:
            raise Refusal(question.for_terminal) from None
        except (InputError, OSError, MemoryError) as error:
            raise Refusal(describe(error)) from None


@click.group(cls=Commands, invoke_without_command=True)
@server_options
@click.version_option(package_name="consurv")
@click.pass_context
def main(ctx: click.Context, **options: Any) -> None:
    """Survival analysis with ConSurv. With no command, start the dashboard."""
    # By default torch's threads spin while they wait, which makes training several times slower
    # whenever a browser or a page wants a core. The training process inherits this.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    atexit.register(gc.freeze)  # or Python spends half a second freeing torch's objects one by one
    if ctx.invoked_subcommand is None:
        from consurv_dashboard.server.launch import serve

        serve(**options)
