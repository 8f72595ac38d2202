"""Token ids in, annotated tokens out."""

from antilang.engine.job import Job
from antilang.engine.models.interface import Model
from antilang.engine.scheduler import Scheduler

__all__ = ["Job", "Model", "Scheduler"]
