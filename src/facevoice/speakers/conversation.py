"""Who is in a recording, and who speaks when. Cleaning and `detect` both end here."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from facevoice.speakers.diarization import Speaker, diarize
from facevoice.speakers.lips import Lips
from facevoice.speakers.people import People, Track, find_people
from facevoice.speakers.speech import Speech, VoiceModels
from facevoice.speakers.voices import ReadSound


@dataclass(frozen=True)
class Conversation:
    people: People
    lips: dict[int, Lips]
    """Each person's, over all of the sound. Bystanders have theirs too."""
    speakers: list[Speaker]

    @classmethod
    def of(
        cls, tracks: Mapping[int, Track], heard: np.ndarray, read: ReadSound, models: VoiceModels
    ) -> Conversation:
        """`heard` says for each step of the sound whether anyone speaks."""
        speech = Speech.of(heard, read, models, filter(None, (t.lips for t in tracks.values())))
        people = find_people(tracks, speech)
        of_person = dict[int, list[Lips]]()
        for number, track in tracks.items():
            if track.lips:
                of_person.setdefault(people.of_track[number], []).append(track.lips)
        lips = {p: Lips.joined(own, len(heard)) for p, own in sorted(of_person.items())}
        counted = {person: own for person, own in lips.items() if person not in people.bystanders}
        return cls(people, lips, diarize(speech, counted))
