"""The studies of `docs/findings.md`. Each module prints its table and redraws its plot."""

MODELS = (
    "distilgpt2",
    "gpt2",
    "gpt2-medium",
    "gpt2-large",
    "EleutherAI/gpt-neo-125m",
    "smollm2",
    "pythia-160m",
)
