"""Token ids in, annotated tokens out."""

import os

from antilang.engine.job import Job
from antilang.engine.models.interface import Model
from antilang.engine.scheduler import Scheduler

__all__ = ["Job", "Model", "Scheduler"]

# With telemetry on, the hub's client makes a request even for a cached model. It reads this when it is imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# And for a model with only pytorch_model.bin, transformers would ask the hub to convert it at every start.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")

# By default OpenMP's idle threads spin for milliseconds, which beside a busy process keeps the cores from the threads
# that have work. This many spins still bridges the gaps within a step. It is read when torch is imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
