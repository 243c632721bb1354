"""The options that several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

F = TypeVar("F", bound=Callable[..., object])


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    """Several options as one decorator, listed in this order."""

    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


format_option = click.option(
    "--format", "style", type=click.Choice(["text", "json"]), default="text", help="What to print."
)
sandbox_option = click.option("--no-sandbox", is_flag=True, help="Run generated code with your own rights.")
model_option = click.option("--model", default="", metavar="PROVIDER:NAME", help="By default, `model` in [tool.sdd].")
escalate_option = click.option(
    "--escalate", multiple=True, metavar="MODEL", help="A stronger model to try next. Repeat for more."
)
attempts_option = click.option(
    "--max-attempts", type=click.IntRange(1), metavar="N", help="For each task and model. By default, 4."
)
