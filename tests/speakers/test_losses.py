"""What a user is told of speech that cleaning took away. The recordings are drawn."""

import numpy as np
import pandas as pd
import pytest

from facevoice.demo.people import make_stranger
from facevoice.demo.recordings import make_take, write_video
from facevoice.demo.speech import Voice, add_speech, plan_speech, room_noise
from tests.pipeline.running import run


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """One person talks alone, one is interviewed for half of the time, and one only listens."""
    folder, rng = tmp_path_factory.mktemp("losses"), np.random.default_rng(3)
    question = room_noise(4, rng)
    add_speech(question, plan_speech(0.5, 3.8, rng), Voice(210, 1.15), rng)
    for name in ("alone", "asked", "listens"):
        frames, audio = make_take(make_stranger(rng), 4.0, rng)
        waiting = [frames[0]] * 100
        if name == "asked":
            frames, audio = frames + waiting, np.r_[audio, question]
        elif name == "listens":
            frames, audio = waiting, question
        write_video(folder / "in" / name / "a.mp4", frames, audio)
    return folder / "results/in", run(folder, "recordings=in")


def test_partial_losses_are_listed_with_their_seconds(finished):
    dropped = pd.read_csv(finished[0] / "dropped.csv").set_index("person")
    assert dropped["has_speech"].to_dict() == {"asked": True, "listens": False}
    assert dropped["other_speech_seconds"].to_numpy() == pytest.approx(3.3, abs=0.4)
    assert dropped["speech_seconds"]["asked"] == pytest.approx(3.8, abs=0.4)
    assert dropped["reason"].str.startswith("speech is someone else's").all()


def test_a_large_loss_is_told_in_the_terminal_and_above_the_findings(finished):
    results, printed = finished
    header = (results / "report.html").read_text().partition("</header>")[0]
    assert "Warning: Cleaning dropped 6 of 14 s of speech" in printed
    assert "Cleaning dropped 6 of 14 s of speech" in header
