"""Whether a result is still true, and whom it holds, by the receipts of the jobs behind it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from facevoice.pipeline.receipts import Receipt, Recipe


class Version(NamedTuple):
    """One content of one job's output."""

    path: str
    """As declared, within `work/`."""
    digest: str


def inputs_of(receipt: Receipt) -> list[Version]:
    return [Version(*item) for item in receipt.inputs.items()]


class Lineage:
    """Several jobs may have made the same content. It is then as good as the best of them."""

    def __init__(
        self, receipts: Iterable[Receipt], is_current: Callable[[Recipe], bool], gone: set[str]
    ) -> None:
        """`gone` has the ids of the recordings that have left the corpus."""
        self._is_current, self._gone = is_current, gone
        self._makers: dict[Version, list[Receipt]] = defaultdict(list)
        for receipt in receipts:
            for output in receipt.outputs.items():
                self._makers[Version(*output)].append(receipt)
        self.is_true = cache(self._is_true)
        self.holds_gone = cache(self._holds_gone)

    def _would_run_alike(self, receipt: Receipt) -> bool:
        return self._is_current(receipt.recipe) and all(map(self.is_true, inputs_of(receipt)))

    def _is_true(self, version: Version) -> bool:
        """Whether today's code, settings and inputs are known to give it."""
        return any(map(self._would_run_alike, self._makers[version]))

    def read_gone(self, receipt: Receipt) -> bool:
        if not self._gone.isdisjoint(receipt.recordings):
            return True
        return any(map(self.holds_gone, inputs_of(receipt)))

    def _holds_gone(self, version: Version) -> bool:
        """Whether it was built on a recording that is gone. What has no receipt may have been."""
        return bool(self._gone) and all(map(self.read_gone, self._makers[version]))

    def behind(self, versions: Iterable[Version]) -> list[Receipt]:
        """The receipts that it takes to judge these again."""
        needed: dict[str, Receipt] = {}
        waiting, seen = [(version, self.is_true(version)) for version in versions], set()
        while waiting:
            if (item := waiting.pop()) not in seen:
                seen.add(item)
                version, is_true = item
                makers = self._makers[version]
                # One true way to it is enough. What is out of date may become true by any.
                for maker in [next(filter(self._would_run_alike, makers))] if is_true else makers:
                    needed[maker.model_dump_json()] = maker
                    waiting += [(own, is_true) for own in inputs_of(maker)]
        return list(needed.values())
