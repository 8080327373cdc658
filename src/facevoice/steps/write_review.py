"""Write the private page that shows what cleaning did."""

from pathlib import Path

from facevoice.corpus.listing import list_corpus
from facevoice.corpus.persons import PersonRule
from facevoice.corpus.store import ClipStore
from facevoice.io.parquet import open_table
from facevoice.pipeline.file_digests import FileDigests
from facevoice.pipeline.recording_keys import changed_during_the_run, listing_digest
from facevoice.review.draft import draft_sheet
from facevoice.review.next_run import next_run
from facevoice.review.page import ReviewPage, write_preview
from facevoice.review.preview import KIND


def run(
    *,
    recordings: Path,
    shards: list[Path],
    versions: list[Path],
    clips: Path,
    page: Path,
    previews: Path,
    run_name: str,
    people: PersonRule,
    is_demo: bool,
    started_in: Path,
    planned: str | None,
    files: FileDigests,
    present_only: bool,
) -> None:
    corpus = list_corpus(recordings, people, present_only=present_only)
    if planned and listing_digest(corpus.entries, files) != planned:
        raise changed_during_the_run(recordings)
    draft = draft_sheet(recordings, corpus)
    store, version = ClipStore(shards), versions[0].read_text()
    previews.mkdir(parents=True, exist_ok=True)
    written = {
        clip: write_preview(previews, store.derived_path(clip, KIND, version).read_bytes())
        for clip in store.facts
    }
    rows = {row["clip"]: row for row in open_table(clips).read().to_pylist()}
    command = next_run(started_in, run_name, people, is_demo)
    address = (started_in / "results" / run_name / "review" / page.name).resolve()
    ReviewPage(run_name, corpus, draft, rows, written, command, address).write(page)
