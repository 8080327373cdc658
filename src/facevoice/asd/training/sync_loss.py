"""The loss of `sync`: lips must find their sound, and tell when they talk and when it is speech."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from facevoice.asd.models import sync
from facevoice.asd.models.sync_network import SyncNetwork
from facevoice.asd.models.towers import neighbours, pad, window_sum

_DROPOUT = 0.15
_SHARPNESS = 10
_CLARITY_WEIGHT, _LEAST_CLARITY = 3, 0.02
_CONTEXT = (-2, -1, 0, 1, 2)
"""The steps whose embeddings the contrastive term compares as one."""
_LONGEST_LAG, _LAG_PENALTY = 5, 0.3
_LIPS_LEAD = 4  # Lips part this many steps before the sound begins, and close as long after it.


def _dropout(x: Tensor) -> Tensor:
    return dropout(x, _DROPOUT)


def _near(marks: Tensor) -> Tensor:
    return window_sum(torch, marks[..., None], _LIPS_LEAD, _LIPS_LEAD)[..., 0].clip(max=1)


@torch.no_grad()
def _sound_steps(face: Tensor, sound: Tensor) -> Tensor:
    """For each step of each face, the step of its sound, at the lag that now fits best."""
    steps = face.shape[1]
    lags = torch.arange(-_LONGEST_LAG, _LONGEST_LAG + 1, device=face.device)
    shifted = pad(torch, sound, _LONGEST_LAG, _LONGEST_LAG).unfold(1, steps, 1)
    fits = (shifted * face.mT[:, None]).sum((2, 3)) - _LAG_PENALTY * lags.abs()
    return lags[fits.argmax(1), None] + torch.arange(steps, device=face.device)


def _contrastive(face: Tensor, sound: Tensor, counted: Tensor, same_sound: Tensor) -> Tensor:
    """Each moment of speech must find its partner among other times, and among other tracks."""
    face, sound = (neighbours(torch, x, _CONTEXT) for x in (face, sound))
    face = face * (_SHARPNESS / len(_CONTEXT))
    other_times = (face @ sound.mT).float()
    other_tracks = (face.transpose(0, 1) @ sound.permute(1, 2, 0)).float()
    other_tracks = other_tracks.masked_fill(same_sound, -1e4)
    own = other_times.diagonal(dim1=1, dim2=2)
    losses = []
    for axis in (1, 2):
        within_track = other_times.logsumexp(axis)
        overall = within_track.logaddexp(other_tracks.logsumexp(axis).T)
        losses += [within_track - own, overall - own]
    return (torch.stack(losses).mean(0) * counted).sum() / counted.sum().clip(min=1)


def _talking_loss(logits: Tensor, talking: Tensor, seen: Tensor) -> Tensor:
    """Talking and not talking count alike, so that the logit is evidence and holds no prior."""
    resting = (1 - _near(talking)) * seen
    weights = [marks / marks.sum().clip(min=1) / 2 for marks in (talking * seen, resting)]
    return binary_cross_entropy_with_logits(
        logits.float(), talking, weights[0] + weights[1], reduction="sum"
    )


def sync_loss(model: SyncNetwork, faces: dict[str, Tensor], sounds: dict[str, Tensor]) -> Tensor:
    """The first faces have the sounds. Any further ones are listeners that were made from them."""
    weights = dict(model.state_dict(keep_vars=True))
    lips = sync.View(faces["lips"], faces["meshed"])
    views = sync.face_views(torch, lips, sync.View(faces["mouths"], faces["seen"]))
    if model.crops:
        views.append(sync.View(model.crops(faces["crops"]), faces["seen"]))
    embedded, talking, face_clarity = sync.read_face(torch, weights, views, _dropout)
    seen = torch.maximum(faces["meshed"], faces["seen"])[..., 0]
    loss = _talking_loss(talking, faces["talking"], seen)

    # One more sound, which is silence, teaches that a muted microphone hears no speech.
    mel, heard = (torch.cat([x, torch.zeros_like(x[:1])]) for x in (sounds["mel"], sounds["heard"]))
    by_mel = sync.read_sound(torch, weights, "mel", mel, _dropout)
    loss += binary_cross_entropy_with_logits(by_mel.activity.float(), heard)
    by_whisper = sync.read_sound(torch, weights, "whisper", sounds["whisper"], _dropout)
    tracks = len(sounds["speech"])
    voices = [cues.embedding[:tracks] for cues in (by_mel, by_whisper)]
    clarities = [cues.clarity[:tracks] for cues in (by_mel, by_whisper)]

    # Real recordings are out of step, and lips can't learn from the wrong moment's sound.
    face = embedded[:tracks]
    wanted = _sound_steps(face, torch.stack(voices).mean(0))
    in_step = wanted.clip(0, face.shape[1] - 1)
    counted = _near(sounds["speech"]) * seen[:tracks] * (in_step == wanted)
    for voice, clarity in zip(voices, clarities, strict=True):
        aligned = voice.take_along_dim(in_step[..., None], dim=1)
        loss += _contrastive(face, aligned, counted, sounds["same_sound"]) / len(voices)
        expected = face_clarity[:tracks] * clarity.take_along_dim(in_step, dim=1)
        errors = (expected - (face * aligned).sum(2).detach()) ** 2
        # Until the embeddings meet, the target is 0, and a sigmoid that gets there never returns.
        loss += (_LEAST_CLARITY / expected.float().mean().clip(min=1e-12)).log().clip(min=0)
        loss += _CLARITY_WEIGHT * (errors * counted).sum() / counted.sum().clip(min=1)
    return loss
