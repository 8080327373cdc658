"""Writing the page, and beside it the files that it loads for each recording."""

import json
import os
from base64 import b64decode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from facevoice.corpus.entries import Corpus, Entry
from facevoice.face.geometry import CROP_SIZE, OUTLINES
from facevoice.review.concerns import (
    ABOUT_WHO,
    NO_FACE_TO_KEEP,
    Doubt,
    concern,
    concerns_of,
    detail_of,
    doubt_of,
)
from facevoice.review.draft import Draft
from facevoice.review.next_run import NextRun
from facevoice.review.settings import PREVIEW_FOLDER


class PreviewFiles(NamedTuple):
    stem: str
    has_portrait: bool


def _opaque(*values: object) -> str:
    """A name for the browser to remember things by, which shows no file and no person."""
    return sha256(json.dumps(values).encode()).hexdigest()[:16]


def write_preview(folder: Path, preview: bytes) -> PreviewFiles:
    """As a script, the only kind of data that a page on disk may load."""
    content = json.loads(preview)
    stem, portrait = sha256(preview).hexdigest()[:16], content.pop("portrait")
    (folder / f"{stem}.js").write_text(f'receivePreview("{stem}", {json.dumps(content)});')
    if portrait:
        (folder / f"{stem}.jpg").write_bytes(b64decode(portrait))
    return PreviewFiles(stem, bool(portrait))


def _shared_folder(entries: Iterable[Entry]) -> str:
    """What all absolute paths start with, which would only crowd the page."""
    folders = [str(Path(entry.file).parent) for entry in entries if entry.file.startswith("/")]
    return f"{os.path.commonpath(folders).rstrip('/')}/" if folders else ""


@dataclass
class ReviewPage:
    name: str
    corpus: Corpus
    draft: Draft
    rows: Mapping[str, Mapping[str, Any]]
    """Those of `clips.parquet`, by clip."""
    previews: Mapping[str, PreviewFiles]
    next_run: NextRun
    address: Path
    """Where the page is published, under which the browser keeps its choices."""

    def _recordings(self) -> list[dict[str, Any]]:
        """The doubtful ones first."""
        shared, ranked = _shared_folder(self.corpus.entries), []
        place_in_sheet = {clip: place for place, clip in enumerate(self.draft.rows)}
        file_at, person_at = map(self.draft.columns.index, ["file", "person"])
        for entry in self.corpus.entries:
            row, cells = self.rows[entry.clip], self.draft.rows[entry.clip]
            concerns = concerns_of(row, entry)
            doubt = doubt_of(row, concerns)
            overruled = [column for column in ("keep", "speech") if getattr(entry, column)]
            decided = cells[person_at], entry.keep, str(entry.speech)
            recording = {
                # Once a run has obeyed a choice, the row is another, and the choice is forgotten.
                "id": _opaque(cells[file_at], entry.clip.removeprefix(entry.file), decided),
                "file": entry.file.removeprefix(shared),
                "part": entry.clip.removeprefix(entry.file).removeprefix("#").replace(",", ", "),
                "person": cells[person_at],
                "kind": row["kind"],
                "duration": row["duration"],
                "hasFace": row["has_face"],
                "hasSpeech": row["has_speech"],
                "detail": detail_of(row, concerns).replace(shared, ""),
                "asksWho": not ABOUT_WHO.isdisjoint(concerns),
                "mayKeepFace": NO_FACE_TO_KEEP.isdisjoint(concerns),
                "concerns": concerns,
                "overruled": overruled,
                "doubtful": doubt[0] >= Doubt.SOME,
                "preview": self.previews[entry.clip].stem,
                "hasPortrait": self.previews[entry.clip].has_portrait,
                "place": place_in_sheet[entry.clip],
                "cells": cells,
            }
            ranked.append((doubt, recording))
        ranked.sort(key=lambda pair: pair[0], reverse=True)
        return [recording for _, recording in ranked]

    def _data(self) -> dict[str, Any]:
        recordings = self._recordings()
        concerns = {name for recording in recordings for name in recording["concerns"]}
        people = {recording["person"] for recording in recordings} - {""}
        return {
            "storageKey": f"facevoice-review-{_opaque(str(self.address))}",
            "recordings": recordings,
            "people": [[_opaque(person), person] for person in sorted(people)],
            "concerns": [
                [name, concern(name).advice]
                for name in sorted(concerns, key=lambda name: (-concern(name).doubt, name))
            ],
            "sheet": {
                "header": self.draft.header,
                "columns": self.draft.columns,
                "labels": list(self.corpus.entries[0].columns),
                "notices": self.draft.notices,
            },
            "command": self.next_run.start,
            "previewFolder": PREVIEW_FOLDER,
            "outlines": OUTLINES,
        }

    def write(self, page: Path) -> None:
        templates = Environment(
            loader=FileSystemLoader(Path(__file__).parent / "templates"),
            autoescape=True,
            undefined=StrictUndefined,
        )
        templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        text = templates.get_template("page.html").render(
            name=self.name, data=self._data(), next_page=self.next_run.page, crop=CROP_SIZE
        )
        page.write_text(text, encoding="utf-8")
