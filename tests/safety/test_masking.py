import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyobscenity.english_preset import english_dataset

from bot.safety.masking import Mask
from bot.safety.word_list import find_listed


@pytest.mark.parametrize(
    "text",
    ["Jew Muslim Hindu Japanese Pakistan Nigeria gay Scunthorpe class therapist raccoon Milford 455",
     "The lane is shut (until noon).", "Saved as (untitled).", "Lap time: 45s", "Take the A55 west", "Ursus americanus",
     "Gondwanaland", "Tom, Dick and Harry", "a Maine Coon kitten", "honky-tonk", "Shiite", "a good rapper",
     "сумма и факт", "skys"],
)  # fmt: skip
def test_innocent_text_is_shown_as_typed(text):
    assert Mask()(text) == text


@pytest.mark.parametrize(
    "word",
    ["wetbackers", "motherfucking", "shiiiit", "s h i t", "s.h.i.t", "kys", "sh1t", "a$$", "sh!t", "ｆｕｃｋ", "fück",
     "sh\u200bit", "аss", "boooobs", "anus", "Dick"],
)  # fmt: skip
def test_a_word_is_hidden_whole_however_it_is_disguised(word):
    assert Mask()(f"Oh, {word}, then") == f"Oh, {'*' * len(word)}, then"


def test_a_word_glued_to_others_takes_only_itself():
    assert Mask()("ItemShitImage big_ass") == "Item****Image big_***"


def test_a_servers_own_words_are_literal_and_whole_and_ignore_case():
    assert (
        Mask(("a.c", "die", "kill", "ass"))("abc A.C My diet skills class, DIE") == "abc *** My diet skills class, ***"
    )


def test_wildcards_work_as_in_automod():
    shown = [Mask((word,))("cat cats tomcat scatter") for word in ("cat*", "*cat", "*cat*")]
    assert shown == ["*** ***s tomcat scatter", "*** cats tom*** scatter", "*** ***s tom*** s***ter"]


def test_an_allowed_word_is_allowed_only_by_itself():
    assert Mask(allowed_words=("dick",))("Dick dickhead") == "Dick ********"


def test_only_slurs_count_as_slurs():
    assert [Mask().finds_slur(text) for text in ("a w3tback", "oh shit", "a Maine Coon")] == [True, False, False]


@given(st.text())
def test_masking_keeps_every_position(text):
    assert all(shown in (typed, "*") for typed, shown in zip(text + " shit", Mask()(text + " shit"), strict=True))


def test_every_word_that_the_library_means_to_catch_is_masked_as_people_spell_it():
    words = [phrase.metadata["originalWord"] for phrase in english_dataset.containers]
    assert [word for word in (*words, "trannies", "raping", "masturbation") if "*" not in Mask()(word)] == []


def test_many_matches_in_one_long_word_are_one_finding():
    assert len(find_listed("fuck" * 1500)) == 1
