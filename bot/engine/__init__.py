"""Token ids in, annotated tokens out."""

from bot.engine.job import Job
from bot.engine.model import Model
from bot.engine.scheduler import Engine

__all__ = ["Engine", "Job", "Model"]
