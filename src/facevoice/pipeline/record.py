"""What a results folder remembers of its runs. It names no recording and no person."""

import os
from pathlib import Path

from pydantic import BaseModel, ValidationError

from facevoice.errors import InputError
from facevoice.io.atomic import write_whole
from facevoice.pipeline import legacy
from facevoice.pipeline.receipts import Receipt

MANIFEST, _RECORD = ".facevoice-files.json", ".facevoice-runs.json"
_MOSTLY = 0.5


class Record(BaseModel):
    paths: dict[str, list[str]] = {}
    """Each input, as typed and resolved."""
    files: set[str] = set()
    """The content of each file of the last run that succeeded, and of the runs since."""
    recordings: set[str] = set()
    """The id of every recording that was ever here, until it is withdrawn."""
    stores: set[Path] = set()
    """Each `asd.store` that was written to."""
    published: dict[str, str] = {}
    """The digest of each published output, by its path in `work/`. Empty while it is replaced."""
    receipts: list[Receipt] = []
    """Of the jobs behind what is published, since `work/` may be deleted or built anew."""
    is_legacy: bool = False
    """Whether the results of a release that kept no record are still in place."""

    @classmethod
    def read(cls, results: Path) -> Record:
        if (path := results / _RECORD).exists():
            try:
                return cls.model_validate_json(path.read_bytes())
            except ValidationError:
                raise InputError(f"{path} is damaged. Delete it: no result is lost.") from None
        inputs = legacy.read_inputs(results)
        return cls(**inputs, is_legacy=True) if inputs else cls()

    def save(self, results: Path) -> None:
        write_whole(results / _RECORD, self.model_dump_json())

    def _is_same(self, key: str, other: Record) -> bool:
        # Either spelling may match, so that a project can be moved, or run from another folder.
        if set(self.paths[key]) & set(other.paths[key]):
            return True
        # A corrected sheet, wherever it was saved, lists much the same files.
        shared = len(self.files & other.files)
        return key == "recordings" and shared > _MOSTLY * max(len(self.files), len(other.files))

    def joined_by(self, run: Record, results: Path) -> Record:
        """The record once a run has begun. It refuses a run on another input."""
        common = self.paths.keys() & run.paths.keys()
        if self.paths and not (common and all(self._is_same(key, run) for key in common)):
            held = ", ".join(f"{key}={paths[0]}" for key, paths in self.paths.items())
            raise InputError(
                f"{results} holds the results of another input ({held}). Choose another name "
                "with name=NAME, or delete that folder."
            )
        joined = {
            field: getattr(self, field) | getattr(run, field)
            for field in ("paths", "files", "recordings", "stores")
        }
        return self.model_copy(update=joined)


def spellings(inputs: dict[str, Path]) -> dict[str, list[str]]:
    paths = {key: [os.path.normpath(path), str(path.resolve())] for key, path in inputs.items()}
    return paths or {"generated data": ["demo"]}
