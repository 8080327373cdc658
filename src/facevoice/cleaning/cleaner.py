"""From the entries of a corpus to their cleaned clips."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from av import FFmpegError

from facevoice.asd.detector import load_detector
from facevoice.cleaning import own_speech
from facevoice.cleaning.columns import measure_clip
from facevoice.cleaning.duplicates import fingerprint
from facevoice.cleaning.face_frames import choose_frames, share_out
from facevoice.cleaning.footage import watch
from facevoice.cleaning.open_file import OpenFile
from facevoice.cleaning.overruling import drop_face, drop_speech, keeps, restore_speech
from facevoice.cleaning.reasons import Reason
from facevoice.cleaning.row import Row
from facevoice.cleaning.scene import Judges, Scene, Shot
from facevoice.cleaning.settings import MediaSettings
from facevoice.cleaning.subject import Subject, faces_in, least_share, why_not_alone
from facevoice.corpus.clip import Clip, Excerpt
from facevoice.corpus.entries import Entry
from facevoice.errors import InputError
from facevoice.face.covering import PARTS
from facevoice.face.landmark_files import read_landmark_file
from facevoice.face.mesh import SOURCE
from facevoice.face.tracker import FaceTracker
from facevoice.io.resources import blame_the_machine, check_memory_limit
from facevoice.io.sound_models import Weights
from facevoice.media.decode import Recording, check_file
from facevoice.media.faults import Fault, UnusableFile
from facevoice.media.photos import read_photo
from facevoice.speakers import verdict
from facevoice.speakers.speech import VoiceModels

_LANDMARK_RATE = 30  # A long landmark file gives as many rows as the windows hold at this rate.


class _Lacks(NamedTuple):
    """The reason for each thing that a clip lacks."""

    file: str | None = None
    face: str | None = None
    speech: str | None = None


class Cleaner:
    def __init__(
        self, face_models: Path, settings: MediaSettings, sound_models: Sequence[Weights] = ()
    ) -> None:
        """`sound_models` serve to check the speaker: for speech, for voices and for overlap."""
        self._face_models, self._sound_models, self._settings = face_models, sound_models, settings

    @cached_property
    def _tracker(self) -> FaceTracker:
        return FaceTracker(self._face_models)

    @cached_property
    def _judges(self) -> Judges:
        speech_encoder, voice_encoder, segmentation = self._sound_models
        detector = load_detector(self._settings.speaker_model, speech_encoder=speech_encoder)
        return Judges(detector, VoiceModels.load(voice_encoder, segmentation))

    def clean_file(self, entries: Sequence[Entry]) -> list[Clip]:
        """A clip for each of one file's rows. None depends on which other rows are given.

        Never raises for a bad file: the clip's `reason` says what is lacking.
        """
        with OpenFile(entries[0].path, self._settings) as file:
            return [self._clean(entry, file) for entry in entries]

    def __call__(self, entry: Entry) -> Clip:
        return self.clean_file([entry])[0]

    def _clean(self, entry: Entry, file: OpenFile) -> Clip:
        clip = Clip(entry.clip, {"overruled": bool(entry.keep or entry.speech)})
        # Failing to get a model is no fault of the recording.
        is_judged = self._settings.checks_speaker and entry.kind == "stream" and not entry.speech
        judges = self._judges if is_judged else None
        try:
            check_file(entry.path)
            if entry.kind == "stream":
                row = Row(entry, file, self._settings, lambda: self._tracker, judges)
                lacks = self._stream(entry, clip, row)
            else:
                read = self._photo if entry.kind == "photo" else self._landmarks
                lacks = _Lacks(face=read(entry, clip), speech=Reason.NO_AUDIO)
        except UnusableFile as error:
            clip.excerpts, lacks = [], _Lacks(error.reason)
        except FFmpegError as error:
            blame_the_machine(error)
            clip.excerpts, lacks = [], _Lacks(Fault.UNREADABLE.because(str(error.strerror)))
        except (InputError, OSError) as error:
            blame_the_machine(error)
            if isinstance(error, OSError) and error.filename != str(entry.path):
                raise  # It is another file's fault.
            detail = str(error).replace(str(entry.path), "").strip(":,. ")
            clip.excerpts, lacks = [], _Lacks(Fault.UNREADABLE.because(detail))
        check_memory_limit()
        if entry.keep and not keeps(entry, "face"):
            lacks = lacks._replace(face=drop_face(clip.excerpts) or lacks.face)
        if entry.keep and not keeps(entry, "speech"):
            lacks = lacks._replace(speech=drop_speech(clip.excerpts) or lacks.speech)
        clip.facts |= measure_clip(clip.excerpts)
        clip.facts["reason"] = "; ".join(filter(None, lacks)) or None
        clip.fingerprint = fingerprint(clip)
        return clip

    def _photo(self, entry: Entry, clip: Clip) -> str | None:
        picture = [(0.0, read_photo(entry.path))]
        shots = [Shot(Excerpt(), watch(self._tracker, picture, least_share(entry.selection)), inf)]
        clip.facts |= {"kind": "photo"} | _describe_frames(shots)
        at_once = replace(entry, selection=replace(entry.selection, seen_at=None))
        return self._keep_face(at_once, clip, shots, Scene(shots, None))[0]

    def _landmarks(self, entry: Entry, clip: Clip) -> str | None:
        clip.facts["kind"] = "landmarks"
        found, part = read_landmark_file(entry.path), entry.selection
        times, alone = found.times[found.frame], np.bincount(found.frame)[found.frame] == 1
        points_at_a_face = part.region or part.seen_at is not None
        if points_at_a_face or ((part.start or part.end) and np.isnan(times).any()):
            detail = (
                "a landmark file takes no region or seen_at, and start and end need its timestamps"
            )
            raise UnusableFile(entry.path, Fault.BAD_SELECTION, detail)
        rows = ~((times < (part.start or 0)) | (times >= (part.end or inf)))
        most = self._settings.max_windows * self._settings.window_seconds * _LANDMARK_RATE
        rows &= found.frame % max(1, round(rows.sum() / most)) == 0
        landmarks = found.landmarks[rows].astype(np.float32)
        insist = keeps(entry, "face") and alone[rows].any()
        reason = None if insist else why_not_alone(alone[rows])
        faces = Excerpt(time=times[rows], landmarks=landmarks, alone=alone[rows] & (reason is None))
        faces.covered = np.zeros((len(landmarks), len(PARTS)), bool)
        clip.excerpts = [faces]
        clip.facts |= {"landmark_source": found.source, "frames_seen": len(found.times)}
        return reason or choose_frames(clip.excerpts, self._settings, insist)

    def _stream(self, entry: Entry, clip: Clip, row: Row) -> _Lacks:
        recording, shots = row.recording, row.shots()
        clip.facts |= _describe_streams(recording)
        shown = row.with_seen_at(shots)
        scene = row.scene(shown)
        no_face, subject = self._keep_face(entry, clip, shown, scene, len(shots))
        if recording.video_stream:
            clip.facts |= _describe_frames(row.watched)
        else:
            no_face = Reason.NO_VIDEO

        if _has_speech(clip):
            no_speech = self._keep_own_speech(clip, row, scene, subject)
        else:
            no_speech = row.windows.why_none() if recording.audio_stream else Reason.NO_AUDIO
        may_restore = keeps(entry, "speech") and row.turns is None and not row.windows.is_silent
        if no_speech and may_restore:
            clip.facts |= restore_speech(clip.excerpts)
            no_speech = None
        cut = Fault.TRUNCATED.because(f"only {recording.duration:.1f} s decode, copy it again")
        return _Lacks(cut if recording.truncated else None, no_face, no_speech)

    def _keep_face(
        self, entry: Entry, clip: Clip, shots: list[Shot], scene: Scene, count: int = 1
    ) -> tuple[str | None, Subject]:
        """Give the clip the scene's first `count` excerpts. Gives the reason if it has no face."""
        part, insist = entry.selection, keeps(entry, "face")
        faces = faces_in(shots, scene, scene.people, part.region)
        subject = faces.subject(part.seen_at)
        if insist and subject.person is not None:
            subject = subject._replace(reason=None)
        excerpts = [replace(excerpt) for excerpt in scene.excerpts]
        if len(faces.time):
            share_out(excerpts, "person", faces.person)
            share_out(excerpts, "alone", subject.rows & (subject.reason is None))
        if part.region and part.seen_at is None:
            # Those outside it helped to tell who speaks, but nothing of them is kept.
            inside = np.split(
                faces.in_region, np.cumsum([len(e.time) for e in excerpts[:-1]], dtype=int)
            )
            excerpts = [e.with_faces(e, rows) for e, rows in zip(excerpts, inside, strict=True)]
        clip.excerpts = excerpts[:count]
        return subject.reason or choose_frames(clip.excerpts, self._settings, insist), subject

    def _keep_own_speech(self, clip: Clip, row: Row, scene: Scene, subject: Subject) -> str | None:
        if row.turns is not None:
            shares = own_speech.labelled_shares(clip.excerpts, row.turns)
        elif scene.is_judged:
            whose = _whose_speech(clip, scene, subject)
            shares = own_speech.judged_shares(scene, whose)[: len(clip.excerpts)]
            clip.facts["sound_lag"] = None if scene.lag is None else round(scene.lag, 3)
        else:
            return None
        seconds = own_speech.keep_own_speech(
            clip.excerpts, shares, self._settings.min_speech_seconds
        )
        clip.facts |= seconds
        return None if _has_speech(clip) else own_speech.why_none_is_own(seconds, scene)


def _whose_speech(clip: Clip, scene: Scene, subject: Subject) -> np.ndarray:
    conversation, steps = scene.conversation, len(scene.heard)
    if not scene.tracks:
        return verdict.of_sound_alone(conversation.speakers, steps)
    if subject.person is not None and subject.reason is None:
        return verdict.of_one_person(conversation, subject.person)
    people = {person for excerpt in clip.excerpts for person in excerpt.person.tolist()}
    return verdict.of_unknown_person(conversation, () if subject.person is None else people, steps)


def _has_speech(clip: Clip) -> bool:
    return any(len(excerpt.windows) for excerpt in clip.excerpts)


def _describe_streams(recording: Recording) -> dict[str, Any]:
    facts: dict[str, Any] = {"kind": "audio", "duration": recording.duration}
    if video := recording.video_stream:
        facts |= {"kind": "video", "video_codec": video.codec_context.codec.canonical_name}
    if audio := recording.audio_stream:
        decoder = audio.codec_context
        facts["audio_codec"] = decoder.codec.canonical_name
        facts |= {"sample_rate": decoder.sample_rate, "channels": decoder.channels}
    return facts


def _describe_frames(shots: Sequence[Shot]) -> dict[str, Any]:
    sizes = [size for shot in shots for size in shot.footage.sizes[-1:]]
    width, height = sizes[-1] if sizes else (None, None)
    frames = sum(int(shot.includes(np.array(shot.footage.frame_times)).sum()) for shot in shots)
    return {"landmark_source": SOURCE, "width": width, "height": height, "frames_seen": frames}
