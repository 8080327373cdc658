"""Progress of long jobs, as plain lines that suit a terminal shared by several."""

import sys
from collections.abc import Iterable, Sequence

from tqdm import tqdm

_EVERY_S = 15


def with_progress[Item](items: Sequence[Item], work: str, unit: str) -> Iterable[Item]:
    line = f"{work}: {{n}} of {{total}} {unit}, {{remaining}} to go\n"
    pace = {"delay": _EVERY_S, "mininterval": _EVERY_S, "maxinterval": 2 * _EVERY_S, "miniters": 1}
    return tqdm(items, bar_format=line, file=sys.stdout, leave=False, **pace)
