"""Buttons, menus and forms that keep no state in the process, and so work after a restart.

A control's `custom_id` is `action:number:number=text`, and one router hands it to the cog method marked with that
action. Unlike a `DynamicItem`, this covers forms too, and lets every failure reach the one error handler.
"""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from enum import StrEnum, auto
from typing import Any, TypeVar, cast

import discord
from discord import ButtonStyle, ui

from bot.errors import UserError
from bot.service.writer import well_formed

Button = ui.Button[Any]
Handler = Callable[..., Awaitable[None]]
_H = TypeVar("_H", bound=Handler)


class Action(StrEnum):
    """Old messages carry these names and their handlers' arguments, so neither may change."""

    STOP = auto()
    AGAIN = auto()
    DETAILS = auto()
    DETAILS_PAGE = auto()
    CONTINUE = auto()
    SAVE = auto()
    ANALYSE = auto()
    INSPECT = auto()
    PICK_BRANCH = auto()
    BRANCH = auto()
    ASK_DELETE = auto()
    DELETE = auto()
    CANCEL = auto()

    HELP_TOPIC = auto()
    HELP_TRY = auto()

    EXPLORE_LIKELY = auto()
    EXPLORE_UNLIKELY = auto()
    EXPLORE_DRAW = auto()
    EXPLORE_UNDO = auto()
    EXPLORE_FLIP = auto()
    EXPLORE_ASK = auto()
    EXPLORE_SET = auto()
    EXPLORE_FINISH = auto()

    ASK_SHARE = auto()
    ASK_TITLE = auto()
    SHARE = auto()
    WITHDRAW = auto()
    STAR = auto()
    POST_STAR = auto()
    OPEN = auto()
    SHELF = auto()
    RANDOM = auto()
    LEADERS = auto()

    ASK_REPORT = auto()
    REPORT = auto()
    ASK_REMOVE = auto()
    REMOVE = auto()
    UPHOLD = auto()
    DISMISS = auto()

    ERASE = auto()

    def id(self, *numbers: int, text: str = "") -> str:
        return ":".join([self, *(str(int(number)) for number in numbers)]) + (f"={text}" if text else "")


def handles(*actions: Action) -> Callable[[_H], _H]:
    """Mark a cog method. It is called with the interaction, the control's numbers, and its text if any."""

    def mark(method: _H) -> _H:
        vars(method)["handles"] = actions
        return method

    return mark


class Router:
    def __init__(self, cogs: Iterable[object]) -> None:
        self._handlers: dict[str, Handler] = {
            action: method
            for cog in cogs
            for _, method in inspect.getmembers(cog, inspect.ismethod)
            for action in getattr(method, "handles", ())
        }

    async def dispatch(self, interaction: discord.Interaction) -> None:
        head, _, text = _data(interaction)["custom_id"].partition("=")
        action, *numbers = head.split(":")
        if action not in self._handlers:
            raise UserError("This control no longer does anything. Please run the command again.")
        await self._handlers[action](interaction, *map(int, numbers), *filter(None, [text]))


def button(label: str, custom_id: str, style: ButtonStyle = ButtonStyle.secondary, *, enabled: bool = True) -> Button:
    return ui.Button(label=label, custom_id=custom_id, style=style, disabled=not enabled)


def menu(
    placeholder: str, custom_id: str, options: Iterable[tuple[int, str, str | None]], selected: int | None = None
) -> ui.Select[Any]:
    """Make a menu from each option's value, label and description."""
    return ui.Select(
        placeholder=placeholder,
        custom_id=custom_id,
        options=[
            discord.SelectOption(value=str(value), label=label, description=description, default=value == selected)
            for value, label, description in options
        ],
    )


def choice(interaction: discord.Interaction) -> int:
    """Return the value picked in a menu."""
    return int(_data(interaction)["values"][0])


def field(
    name: str, label: str, hint: str, max_length: int, value: str = "", *, required: bool = False
) -> ui.Label[Any]:
    entry: ui.TextInput[Any] = ui.TextInput(
        custom_id=name, default=value or None, max_length=max_length, required=required
    )
    return ui.Label(text=label, description=hint, component=entry)


async def show_form(interaction: discord.Interaction, title: str, custom_id: str, *fields: ui.Label[Any]) -> None:
    form = ui.Modal(title=title, custom_id=custom_id)
    for item in fields:
        form.add_item(item)
    form.stop()  # The router answers it, so discord.py need not keep it.
    await interaction.response.send_modal(form)


def answers(interaction: discord.Interaction) -> dict[str, str]:
    """Return what was typed into a form, by field name."""
    entries = (label["component"] for label in _data(interaction).get("components", ()))
    return {entry["custom_id"]: well_formed(entry.get("value") or "") for entry in entries}


def _data(interaction: discord.Interaction) -> Mapping[str, Any]:
    return cast("Mapping[str, Any]", interaction.data or {})
