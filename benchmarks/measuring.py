"""What the benchmarks share."""

import statistics
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

Work = Callable[[], Awaitable[object]]


async def medians(works: Mapping[str, Work], rounds: int) -> dict[str, float]:
    """Time each work once a round, so that a slow spell of the machine falls on all alike. Round 0 warms up."""
    seconds: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(rounds + 1):
        for name, work in works.items():
            started = time.perf_counter()
            await work()
            seconds[name].append(time.perf_counter() - started)
    for name, (_, *times) in seconds.items():
        print(f"{name:<40} {statistics.median(times):8.3f} s  ({min(times):.3f} to {max(times):.3f})", flush=True)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def peak_gb(pid: int | str) -> float:
    """Return a process's peak resident memory in units of 10^9 bytes. Linux only."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e9
