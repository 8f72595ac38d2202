"""Posted messages outlive releases, so the ids of their controls are a stored format."""

import pytest

from bot.domain.community import Listing
from cogs.gallery import GalleryCog
from cogs.ui.confirmation import Confirmations
from cogs.ui.controls import Router, control

# Add a line for each new control. The numbers in old messages stand in this order, so a line may only gain an
# optional argument at its end.
RELEASED = {
    "stop": "key",
    "again": "run_id",
    "details": "run_id",
    "details_page": "run_id origin_message_id position start",
    "continue": "run_id origin_message_id position",
    "save": "run_id origin_message_id",
    "analyse": "run_id origin_message_id position _start",
    "inspect": "run_id origin_message_id position",
    "pick_branch": "run_id origin_message_id position index",
    "branch": "run_id origin_message_id position index token_id inverted",
    "ask_delete": "run_id",
    "delete": "run_id",
    "cancel": "",
    "help_topic": "",
    "help_try": "lesson number teacher_id",
    "explore_likely": "exploration_id revision",
    "explore_unlikely": "exploration_id revision",
    "explore_draw": "exploration_id revision",
    "explore_undo": "exploration_id revision",
    "explore_flip": "exploration_id revision",
    "explore_ask": "exploration_id",
    "explore_set": "exploration_id",
    "explore_finish": "exploration_id write_on",
    "ask_share": "run_id",
    "ask_title": "run_id",
    "share": "run_id",
    "withdraw": "run_id",
    "star": "run_id at_random",
    "post_star": "run_id _post_id",
    "open": "run_id",
    "shelf": "listing number query",
    "random": "",
    "leaders": "number period",
    "ask_report": "run_id origin_message_id",
    "report": "run_id origin_message_id",
    "ask_remove": "run_id origin_message_id",
    "remove": "run_id origin_message_id block",
    "uphold": "report_id post_id",
    "dismiss": "report_id post_id",
    "erase": "",
    "ask_report_message": "",
    "report_message": "",
    "ask_delete_message": "",
    "delete_message": "message_id",
    "remove_message": "message_id block",
    "reports_page": "number",
    "ask_block": "report_id",
    "block": "report_id",
    "dismiss_all": "report_id post_id",
    "reveal": "report_id",
    "blocks_page": "number",
    "lift_block": "user_id",
    "details_overview": "run_id origin_message_id position",
    "about_token": "run_id origin_message_id position index",
    "other_depth": "run_id",
    "token": "model",
    "explore_heat": "exploration_id revision hotter",
    "explore_panel": "exploration_id panel",
    "help_page": "number teacher_id",
    "help_post": "number",
    "help_story": "",
    "post_list": "period of_leaders",
    "guess_vote": "game_id question option",
    "guess_reveal": "game_id question",
    "guess_next": "game_id question",
}


async def test_every_released_control_keeps_its_name_and_arguments(world):
    controls = world.bot.router.controls
    assert {name: " ".join(found.signature.parameters) for name, (found, _) in controls.items()} == RELEASED


def test_ids_are_written_as_in_the_first_release():
    assert GalleryCog.turn_page.id(Listing.SEARCH, 2, "a=:b") == "shelf:4:2=a=:b"
    assert GalleryCog.turn_page.id(number=1, listing=Listing.MINE, query="") == "shelf:5:1"
    assert GalleryCog.star_in_gallery.id(7, True) == "star:7:1"
    assert [listing.name for listing in sorted(Listing)] == [
        "TOP_WEEK",
        "TOP_MONTH",
        "TOP_ALL",
        "NEW",
        "SEARCH",
        "MINE",
    ]


def test_a_name_that_is_declared_twice_is_refused():
    class Second:
        @control("cancel")
        async def cancel(self, interaction): ...

    with pytest.raises(TypeError, match="Two controls are named 'cancel'"):
        Router([Confirmations(), Second()])
