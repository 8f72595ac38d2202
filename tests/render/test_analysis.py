import json
import statistics
from importlib.resources import files

import pytest

from antilang.analysis import analyse, threshold
from antilang.analysis.labels import Source, labels
from antilang.analysis.tokens import find_token, profile, repeat_test
from antilang.render.analysis import lines
from bot.safety.masking import Mask
from tests.support.models import written


def test_the_distances_are_land_and_bartolos(gpt2):
    distances = gpt2.info.undertrained
    assert statistics.fmean(distances) == pytest.approx(0.536, abs=5e-4)
    assert statistics.stdev(distances) == pytest.approx(0.070, abs=5e-4)
    assert threshold(gpt2.info) == pytest.approx(0.424, abs=5e-4)
    assert (distances[40241], distances[42066]) == pytest.approx((0.00143921, 0.135858), abs=2e-6)


@pytest.mark.parametrize(
    ("text", "source", "whole"),
    [
        ("BuyableInstoreAndOnline", Source.SHOPS, ""),
        ("ItemThumbnailImage", Source.SHOPS, ""),
        ("cloneembedreportprint", Source.INTERFACE, ""),
        (" antidepress", Source.SCIENCE, "antidepressant"),
        (" Archdemon", Source.FANTASY, ""),
        (" Moroc", Source.PLACES, "Morocco"),
        ("ertodd", Source.NAMES, "Petertodd"),
        ("kefeller", Source.NAMES, "Rockefeller"),
        (" earthqu", Source.SCIENCE, "earthquake"),
    ],
)
def test_known_fragments_have_their_labels(gpt2, text, source, whole):
    label = labels()[gpt2.info.pieces.index(text.encode())]
    assert source in label.sources
    assert label.whole == whole


def test_each_label_is_for_the_token_that_it_names_and_its_whole_word_contains_it(gpt2):
    rows = files("antilang.analysis").joinpath("labels.tsv").read_text(encoding="utf-8").splitlines()[3:]
    assert len(rows) == len(labels()) == 1500
    for token_id, text, _, *whole in (row.split("\t") for row in rows):
        assert json.loads(text) == gpt2.info.pieces[int(token_id)].decode(errors="backslashreplace")
        assert not whole or json.loads(text).strip().lower() in whole[0].lower()


def test_the_shares_count_every_token(gpt2):
    found = analyse(written(gpt2, "BuyableInstoreAndOnlineBuyableInstoreAndOnline Skydragon the"))
    assert found.shares == {Source.SHOPS: 0.5, Source.GAMES: 0.125, Source.FANTASY: 0.125}
    assert found.unlabelled == 0.25


def test_candidates_are_the_lowest_two_percent_and_the_most_suspect_comes_first(gpt2):
    found = analyse(written(gpt2, ids=[262, 42066, 40241, 42066]))
    assert (found.candidate_share, [find.token_id for find in found.candidates]) == (0.75, [40241, 42066])


def test_a_masked_fragment_does_not_give_away_its_whole_word(gpt2):
    generation = written(gpt2, " Moroc earthqu")
    shown = str(lines(generation, analyse(generation), Mask(("moroc", "*quake")), str))
    assert "oroc" not in shown
    assert "quake" not in shown


# The tokens of gpt2 that Land and Bartolo verified as under-trained ("Fishing for Magikarp", arXiv 2405.05417).
VERIFIED = [40241, 30905, 39752, 40240, 30898, 45544, 36173, 30212, 42089, 30897, 30208, 23090, 37574,
            31573, 14827, 42066, 9364, 39749, 39142, 39714, 40219, 30899, 13150, 17629, 39655]  # fmt: skip


async def test_the_repeat_test_finds_verified_glitches_and_no_ordinary_token(generator, gpt2):
    async def kinds(ids):
        jobs = [generator.submit([repeat_test(gpt2.info, i)]) for i in ids]
        return [profile((await job.result())[0], []).kind for job in jobs]

    assert (await kinds(VERIFIED)).count("glitch") == 22
    words = [find_token(gpt2.info, text) for text in (" the", "cat", ".", " SolidGoldMagikarp", "ing", "kefeller")]
    assert await kinds(words) == ["ordinary"] * 4 + ["fragment"] * 2
