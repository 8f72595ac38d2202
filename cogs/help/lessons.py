"""The words of `/help`, and the experiment behind each of its buttons."""

from dataclasses import dataclass

from antilang.samplers import BottomK, Descent, Normal, Sampler


@dataclass(frozen=True, slots=True)
class ExploreTrial:
    """A button that opens `/explore`."""

    label: str
    prompt: str
    sampler: Normal
    model: str = "gpt2"
    featured: bool = False


@dataclass(frozen=True, slots=True)
class RunTrial:
    """A button that makes a result."""

    label: str
    prompt: str
    sampler: Sampler
    length: int
    model: str = "gpt2"
    featured: bool = False
    """Whether its button comes first."""


@dataclass(frozen=True, slots=True)
class Lesson:
    """One page of `/help`. Posted buttons carry the numbers of lessons and trials, so add new ones at the end."""

    title: str
    text: str
    trials: tuple[ExploreTrial | RunTrial, ...]
    tells_story: bool = False


_ORIGINAL = RunTrial("Run the original experiment", "This is ", BottomK(5), 50)
_DESCENT = RunTrial("Watch a descent", "My friend Dave is", Descent(), 40, featured=True)

LESSONS = (
    Lesson(
        "What is Antilang?",
        "A language model writes by guessing what comes next, one token (a word or a piece of one) at a time. "
        "This bot runs it backwards: it takes what the model finds **least** likely. Out come fragments that are "
        "normally buried, such as `BuyableInstoreAndOnline`. They are leftovers of its training, not opinions.\n\n"
        "**/descend** sinks from language to anti-language\n"
        "**/antilang** makes anti-language, at any depth\n"
        "**/compare** sets it beside normal text\n"
        "**/generate** writes normal text\n"
        "**/explore** lets you pick each token\n"
        "**/guess** is a game for the whole channel\n"
        "**/score** shows how likely any text is\n"
        "**/token** tells you what a fragment is\n"
        "**/gallery** has this server's finds, and your own\n"
        "**/privacy** exports or deletes your data\n\n"
        "In a heat map, the brighter a token, the less the model expected it. "
        'Discord trims spaces, so use quotes to keep one: `"This is "`.',
        (_ORIGINAL, _DESCENT),
    ),
    Lesson(
        "Guessing the next token",
        "A model does one thing: given a text, it gives every possible next token a score. A sampler picks one, "
        "adds it to the text, and asks again.\n\n"
        "The toy model is small enough to see through. It read one short story, and counted which word followed "
        "each pair of words. Try it: every bar shows its count. GPT-2 does the same job with 50,257 tokens, and "
        "looks at the whole text.",
        (ExploreTrial("Explore the toy model", "The robot", Normal(1, 0, 1), model="toy"),),
        tells_story=True,
    ),
    Lesson(
        "Logits and softmax",
        "The scores are called **logits**. Only their differences matter, so take away the "
        "best. **Softmax** turns them into probabilities: raise e to the power of each, then divide by the sum.\n\n"
        "The toy model's logit is the logarithm of a count, so softmax gives back the plain shares. Try it, press "
        "Show the maths, and check it with a calculator.",
        (ExploreTrial("See the arithmetic", "The robot went to the", Normal(1, 0, 1), model="toy"),),
    ),
    Lesson(
        "Temperature",
        "Before softmax, each logit is divided by the **temperature**. Below 1 the gaps grow, and the favourite "
        "wins more often. Above 1 they shrink, and long shots get their turn. Press Cooler and Hotter, and watch the "
        "bars leave their dashed outlines.\n\n"
        "At 0 the favourite always wins. That is **greedy decoding**, and it tends to go round in circles.",
        (
            ExploreTrial("Try temperature 0.5", "The robot", Normal(0.5, 0, 1)),
            RunTrial("Watch greedy go in circles", "The robot", Normal(0, 0, 1), 45, "toy"),
        ),
    ),
    Lesson(
        "Top-k and top-p",
        "Thousands of poor tokens add up to a real risk, so samplers cut them before they draw. **Top-k** keeps a "
        "fixed number of the likeliest. **Top-p** keeps as few as it takes to reach a share of the probability, so "
        "it adapts to how sure the model is.\n\n"
        "With top-p 0.5, GPT-2 keeps 1 token after `Thank you very`, and over 800 after `The`.",
        (
            ExploreTrial("Thank you very…", "Thank you very", Normal(1, 0, 0.5)),
            ExploreTrial("The…", "The", Normal(1, 0, 0.5)),
            ExploreTrial("Top-k 3", "The", Normal(1, 3, 1)),
        ),
    ),
    Lesson(
        "Why answers differ, and can be wrong",
        "Each token is a weighted throw of the dice, and each throw changes all that follows. The same seed "
        "repeats the same throws.\n\n"
        "The model knows what text tends to look like, not what is true. A famous city can be likelier than the "
        "right one, and the sentence reads just as smoothly. Try it, press Again a few times, and count how often "
        "it says Canberra.",
        (RunTrial("Ask for a capital", "The capital of Australia is the city of", Normal(1, 0, 0.95), 8),),
    ),
    Lesson(
        "Anti-language",
        "Take the k **least** likely tokens, rescale their probabilities to sum to 1, and draw one. Repeat.\n\n"
        "The result is not random. It is full of word endings with no beginning, and of debris from the training "
        "data: online shops, games, website menus. The model learnt these so narrowly that they fit almost nowhere. "
        "Details, then Analyse, sorts them. With a larger k, such as 25,000, real words appear.",
        (_ORIGINAL, RunTrial("Try k = 25,000", "This is ", BottomK(25000), 50)),
    ),
    Lesson(
        "Depth",
        "The very bottom of the model hardly depends on your prompt. So keep only its likeliest few tokens, and take "
        "the least likely of **those**. How many you keep is the **depth**.\n\n"
        "At depth 10 the text is only a little odd. At 50 it rambles, at 500 it is word salad, and with all of them it "
        "is anti-language. A **descent** goes the whole way in one text.",
        (
            RunTrial("Depth 10", "The secret to a happy life is", BottomK(depth=10), 30),
            RunTrial("Depth 500", "The secret to a happy life is", BottomK(depth=500), 30),
            _DESCENT,
        ),
    ),
)
