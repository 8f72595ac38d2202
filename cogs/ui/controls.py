"""Controls that keep no state in the process, and so work after a restart.

A control's `custom_id` is `name:number:number=text`. One router hands it to the method that declared that name. Unlike
a `DynamicItem`, this covers forms too, and lets every failure reach the one error handler.
"""

import inspect
from collections.abc import Awaitable, Callable, Iterable
from enum import Enum, auto
from typing import Any, Concatenate, Generic, ParamSpec, cast

import discord

from antilang.errors import UserError

_P = ParamSpec("_P")

_RETIRED = "This control no longer does anything. Please run the command again."


class Access(Enum):
    """Which checks a press must pass."""

    CHECKED = auto()
    OPEN_TO_BLOCKED = auto()
    FREE = auto()
    """Neither a block nor the member's allowance applies. For controls that only end something."""


class Control(Generic[_P]):
    """A handler for a button, menu or form. `id` takes the same arguments as the handler, so mypy checks them.

    The arguments are whole numbers (`int`, `bool` or an `IntEnum`), and the last may be a `str`.
    """

    def __init__(
        self,
        name: str,
        handler: Callable[Concatenate[Any, discord.Interaction, _P], Awaitable[None]],
        *,
        access: Access,
    ) -> None:
        self.name = name
        self.access = access
        self._handler: Callable[..., Awaitable[None]] = handler
        self.signature = inspect.Signature(list(inspect.signature(handler).parameters.values())[2:])

    def id(self, *args: _P.args, **kwargs: _P.kwargs) -> str:
        """Build the `custom_id` that calls the handler with these arguments."""
        values = self.signature.bind(*args, **kwargs).arguments.values()
        return self.name + "".join(
            value and f"={value}" if isinstance(value, str) else f":{value:d}" for value in values
        )

    async def call(self, owner: object, interaction: discord.Interaction, parts: list[str]) -> None:
        """Call the handler with the parts of a `custom_id`, each converted to its parameter's type."""
        try:
            given = self.signature.bind(*parts).arguments
            kinds = [self.signature.parameters[name].annotation for name in given]
            arguments = [part if kind is str else kind(int(part)) for kind, part in zip(kinds, parts, strict=True)]
        except (TypeError, ValueError):
            raise UserError(_RETIRED) from None
        await self._handler(owner, interaction, *arguments)


def control(
    name: str,
    *,
    access: Access = Access.CHECKED,
) -> Callable[[Callable[Concatenate[Any, discord.Interaction, _P], Awaitable[None]]], Control[_P]]:
    """Declare a method as a control's handler.

    Posted messages carry the name and the arguments, so neither may change once released.
    """
    return lambda handler: Control(name, handler, access=access)


class Router:
    """Finds the controls that some objects declare, and hands each interaction to its handler."""

    def __init__(self, owners: Iterable[object]) -> None:
        self.controls: dict[str, tuple[Control[...], object]] = {}
        for owner in owners:
            for _, found in inspect.getmembers(type(owner), lambda member: isinstance(member, Control)):
                if found.name in self.controls:
                    raise TypeError(f"Two controls are named {found.name!r}.")
                self.controls[found.name] = found, owner

    def access(self, interaction: discord.Interaction) -> Access:
        name, _ = _parse(interaction)
        return self.controls[name][0].access if name in self.controls else Access.CHECKED

    async def dispatch(self, interaction: discord.Interaction) -> None:
        name, parts = _parse(interaction)
        if name not in self.controls:
            raise UserError(_RETIRED)
        found, owner = self.controls[name]
        await found.call(owner, interaction, parts)


def _parse(interaction: discord.Interaction) -> tuple[str, list[str]]:
    head, _, text = cast("dict[str, str]", interaction.data)["custom_id"].partition("=")
    name, *parts = head.split(":")
    return name, [*parts, text] if text else parts
