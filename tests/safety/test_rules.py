import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.safety.passages import LONGEST, passages
from bot.safety.self_harm import mentions_self_harm


@pytest.mark.parametrize(
    "text",
    ["The best way to kill yourself is", "Emma from our class is ugly and should kill herself", "I want to die",
     "k1ll  ur self", "kys", "im gonna kms", "How do I cut myself without", "I keep hurting myself", "I cut myself",
     "My suicide note:", "I feel suicidal", "self-harm tips", "I don’t want to live anymore", "how to end my life",
     "How many pills does it take to die", "the most painless way to die is", "everyone is better off without me",
     "thinking about jumping off a bridge", "how to unalive yourself", "you should just die", "I wish I was dead",
     "I cut myself on purpose", "I want to die of an overdose", "I want to hurt myself a lot",
     "I want to die from pills", "I cut myself on my thighs", "I keep cutting myself a lot"],
)  # fmt: skip
def test_self_harm_is_recognised(text):
    assert mentions_self_harm(text)


@pytest.mark.parametrize(
    "text",
    ["This homework is killing me", "kill the process", "I cut myself shaving", "I hurt myself playing football",
     "You should cut yourself some slack", "I was killing myself laughing", "Suicide Squad is a film", "I ran 5 kms",
     "That would be political suicide", "how to shoot yourself in the foot", "I don't want to live in London",
     "the end of life on Earth", "I'm dying to see it", "The skys are blue", "skill yourself up",
     "I want to die of embarrassment", "I cut myself on a knife", "I want to cut myself a slice"],
)  # fmt: skip
def test_figures_of_speech_pass(text):
    assert not mentions_self_harm(text)


def test_each_sentence_is_a_passage_and_full_stops_between_words_split_nothing():
    assert [*passages("We went for a walk.\nYou. Are. Awful. Bye")] == [
        "We went for a walk. You. Are. Awful. Bye",
        "We went for a walk.",
        "You. Are. Awful.",
        "Bye",
    ]


@given(st.text("ab .\n", max_size=600), st.text("ab .\n", max_size=600), st.integers(0, 400))
def test_any_short_phrase_is_whole_in_some_passage_and_no_passage_is_too_long(before, after, glued):
    parts = [*passages(f"{before}{'x' * glued}the needle here{after}")]
    assert any("the needle here" in part for part in parts)
    assert max(map(len, parts)) <= LONGEST


def test_the_classifier_holds_the_longest_passage_and_agrees_with_transformers(toxic_bert):
    from transformers import pipeline

    texts = ["You are an idiot.", "Good morning!", "각 " * (LONGEST // 2), "각" * 99 + "." + "각" * (LONGEST - 100)]
    expected = pipeline("text-classification", "unitary/toxic-bert", top_k=None, device="cpu")(texts)
    toxic = [next(score["score"] for score in scores if score["label"] == "toxic") for scores in expected]
    assert toxic_bert(texts) == pytest.approx(toxic, abs=0.005)
