"""Interviews cut together from GRID clips: whose speech is kept, and what long ones cost.

Name parts to run only those. `--model FILE PERSON...` judges with another checkpoint, and shows
only the named people, so that a model can be tried on people whom it never saw.
"""

import argparse
from functools import cache
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import pandas as pd
from PIL import Image
from sklearn.metrics import adjusted_rand_score

from benchmarks.commands import measure
from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.entries import Entry
from facevoice.media.decode import Recording
from fixtures import DATA
from fixtures.interviews import interview, kept_by_turn, make_cleaner
from fixtures.recordings import write_recording

PEOPLE = ["s1", "s2", "s3", "s4", "s5", "s30", "s33", "s34"]
OWN_TURNS = np.array([0, 1, 0, 1, 1, 0, 0, 1, 0, 1], bool)


@cache
def grid(person: str, number: int) -> tuple[list[np.ndarray], np.ndarray]:
    clips = sorted((DATA / "grid" / person).glob("*.mpg"))
    with Recording(clips[number % len(clips)]) as recording:
        return [rgb for _, rgb in recording.frames()], recording.audio() * 0.7


def own_speech(folder: Path, people: list[str], model: Path | None) -> None:
    """The seen person waits, or moves their lips to other words, while the other asks."""
    clean = make_cleaner(MediaSettings(speaker_model=model))
    for moving in (False, True):
        rows = []
        for seen in people:
            asking = PEOPLE[PEOPLE.index(seen) - 1]
            frames, audio = interview(grid, seen, asking, OWN_TURNS)
            if moving:
                frames = interview(grid, seen, asking, np.ones_like(OWN_TURNS))[0]
            path = write_recording(folder / "interview.mp4", frames, audio)
            kept, spoken = kept_by_turn(clean(Entry("", path, seen)), audio)
            rows.append([kept[OWN_TURNS].sum(), kept.sum(), spoken[OWN_TURNS].sum()])
        own, kept, spoken = np.array(rows).T
        print(
            f"lips {'moving' if moving else 'waiting'}, {len(people)} people: "
            f"{own.sum() / kept.sum():.1%} of kept speech is theirs (worst {min(own / kept):.1%}); "
            f"{own.sum() / spoken.sum():.1%} of theirs is kept (worst {min(own / spoken):.1%}); "
            f"seconds own, kept, spoken: {own.sum():.1f}, {kept.sum():.1f}, {spoken.sum():.1f}"
        )


def cuts(folder: Path) -> None:
    """How often a cut is taken for a change of face."""
    clean = make_cleaner(MediaSettings())
    to_another = [((first, 0), (second, 1)) for first, second in permutations(PEOPLE, 2)]
    jumps = [((person, clip), (person, clip + 3)) for person in PEOPLE for clip in range(7)]
    for name, pairs in [("to another person", to_another), ("to another take", jumps)]:
        refused = 0
        for first, second in pairs:
            path = write_recording(
                folder / "cut.mp4", grid(*first)[0][-25:] + grid(*second)[0][:25]
            )
            refused += "different faces" in clean(Entry("", path, None)).facts["reason"]
        print(f"cuts {name}: {refused} of {len(pairs)} are called different faces")


def interviewers(folder: Path) -> None:
    """Two interviewers each do three quarters of the talking with half of the people."""
    seen = ["s1", "s3", "s5", "s30", "s33", "s34", "s16", "s25", "s27"]
    asked_by = {person: ("s2", "s4")[place % 2] for place, person in enumerate(seen)}
    for place, (person, asking) in enumerate(asked_by.items()):

        def clips(who: str, number: int, shift: int = place) -> tuple[list[np.ndarray], np.ndarray]:
            return grid(who, number + shift)

        turns = interview(clips, person, asking, [False, False, True, False] * 2)
        write_recording(folder / "study" / person / "interview.mp4", *turns)
    for vouch in ("false", "true"):
        settings = f"set=sweep.k_voice=2 media.vouch_for_audio={vouch}"
        measure(folder, "run", "sweep", "-c2", "--config", "recordings=study", settings)
        people = pd.read_parquet(folder / "results/study/sweep/people.parquet").dropna()
        match = adjusted_rand_score(people["person"].map(asked_by), people["voice_cluster"])
        print(f"vouch_for_audio={vouch}: ARI of {len(people)} voices with interviewers {match:.2f}")


def _repeat(source: Path, target: Path, seconds: int, times: int) -> None:
    """Loop a file without encoding it again."""
    target.parent.mkdir(parents=True)
    with av.open(str(source)) as model, av.open(str(target), "w") as looped:
        streams = [looped.add_stream_from_template(stream) for stream in model.streams]
        for lap in range(times):
            with av.open(str(source)) as once:
                for packet in once.demux():
                    if packet.dts is not None and 0 <= packet.dts * packet.time_base < seconds:
                        shift = int(lap * seconds / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = streams[packet.stream.index]
                        looped.mux(packet)


def lengths(folder: Path) -> None:
    """`features` on one core, for a 720p interview in which the person speaks half of the time."""
    frames, audio = interview(grid, "s4", "s2", OWN_TURNS)
    large = [np.asarray(Image.fromarray(frame).resize((900, 720))) for frame in frames]
    wide = [np.pad(frame, [(0, 0), (190, 190), (0, 0)], "edge") for frame in large]
    source = write_recording(folder / "lap.mp4", wide, audio, gains=(1, 1))
    for minutes in (2, 6, 20, 60):
        _repeat(source, folder / f"{minutes}min/person/a.mp4", 30, 2 * minutes)
        cost = measure(folder, "run", "features", "-c1", "--config", f"recordings={minutes}min")
        print(f"{minutes} minutes of 720p: {cost.cpu_seconds:.0f} s of CPU, {cost.peak_mb:.0f} MB")
        (folder / f"{minutes}min/person/a.mp4").unlink()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["own_speech", "cuts", "interviewers", "lengths"]
    )
    parser.add_argument("--model", nargs="+", default=[None, *PEOPLE])
    arguments = parser.parse_args()
    for part in arguments.parts:
        with TemporaryDirectory() as scratch:
            if part == "own_speech":
                own_speech(Path(scratch), arguments.model[1:], arguments.model[0])
            else:
                {"cuts": cuts, "interviewers": interviewers, "lengths": lengths}[part](
                    Path(scratch)
                )
