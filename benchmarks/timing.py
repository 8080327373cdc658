"""Side-by-side timing, shared by every benchmark."""

import time
from collections.abc import Callable


def best_times(*works: Callable[[], object], repeats: int = 5, warm_up: bool = True) -> list[float]:
    """Each work's best time in seconds. They take turns, so that drift hits all alike."""
    if warm_up:
        for work in works:
            work()
    best = [float("inf")] * len(works)
    for _ in range(repeats):
        for index, work in enumerate(works):
            start = time.perf_counter()
            work()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def print_row(work: str, peer: str, ours: float, theirs: float, target: float | None) -> None:
    """One row of the table that `make bench` prints. Times are in seconds."""
    goal = "" if target is None else f"{target:g}x" + (" missed" if theirs < target * ours else "")
    times = " | ".join(f"{t * 1e3:.3g} ms" if t < 1 else f"{t:.3g} s" for t in (ours, theirs))
    print(f"| {work} | {peer} | {times} | {theirs / ours:.1f}x | {goal} |", flush=True)
