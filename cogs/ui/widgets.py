"""Buttons, menus and forms: making them, and reading what a member did with them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast

import discord
from discord import ButtonStyle, ui

from antilang.render.text import well_formed

Button = ui.Button[Any]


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


def page_buttons(number: int, more: bool, link: Callable[[int], str]) -> tuple[Button | None, Button | None]:
    """Make Previous and Next where there is such a page. `link` builds the id that opens a page."""
    return (
        button("◀ Previous", link(number - 1)) if number else None,
        button("Next ▶", link(number + 1)) if more else None,
    )
