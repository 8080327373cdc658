"""Whether a face speaks the sound, and how far the sound is out of step: one hidden Markov model.

At each step a face is in one of three states, at one of 41 lags. It *speaks* the sound; or it
*mouths*, talking while something else is heard; or it *listens*. Lips that talk are evidence
against listening, and lips that match the sound at a lag are evidence for speaking at that lag.

Every lag is weighed by its prior, and none is picked, so trying them gives a stranger's voice no
extra chances. The constants were set on the design half of the ordinary clips and conversations
that docs/accuracy.md describes, for whole tracks and for streams apart.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facevoice.asd.data.faces import RATE

LONGEST_LAG = 20
LAGS = np.arange(-LONGEST_LAG, LONGEST_LAG + 1)
"""Steps by which the sound may be late."""
_STATE_PRIOR = np.array([0.5, 0.2, 0.3])
"""Of speaking, mouthing and listening."""
_SPEAKS, _MOUTHS = 0, 1

# Neighbouring steps tell much the same, so each counts for a fraction of its log-likelihood ratio.
_TALKING_WEIGHT = 0.25
_TALKING_BIAS = 0.75  # Real listeners move their lips more than the pauses in training do.
_SHORT_PAUSE = 7  # Steps of silence that still count as speech.

# Chances at each step.
_DRIFT, _JUMP = 0.002, 2e-4

_USUAL_LAG = 1  # Most sound is within 40 ms early to 120 ms late.
_TRUST_IN_OTHERS, _HALF_TRUST_SECONDS = 0.9, 2.0
_CONVERSATION_SECONDS = (2, 4)  # From where it may be one, to where it surely is.
_SCALE_IN_CONVERSATION = 6.5
_LEAST_SECONDS = 0.8  # Of speech that a face surely speaks, for its lag to be told.


class FaceCues(NamedTuple):
    embedding: np.ndarray
    talking: np.ndarray
    """(steps,) log-odds that the lips are talking."""
    clarity: np.ndarray
    """(steps,) from 0 to 1. Times the sound's, it is the similarity to expect of a speaker."""
    seen: np.ndarray
    """(steps,) how far to trust `talking`: 0 out of view, and less than 1 without a mesh."""


class SoundCues(NamedTuple):
    embedding: np.ndarray
    heard: np.ndarray
    """(steps,) chance that anyone speaks."""
    clarity: np.ndarray


class Prior(NamedTuple):
    """What is expected of a track before it is seen."""

    lags: np.ndarray
    match_scale: float
    """The larger it is, the better lips must match for that to speak for them."""
    match_weight: float
    surest_talking: float
    """The most log-odds that the lips' motion alone may count for."""
    change_in_speech: float
    change_in_pause: float
    """The chance at each step that the state is drawn anew, and what a pause adds to it."""
    causal: bool
    """Whether this is a stream, whose steps may be paired only with earlier ones."""

    def given(self, seconds_by_lag: np.ndarray, seconds_beside: float = 0) -> Prior:
        """The same, in the light of the speech that the file's other tracks surely have.

        They share their lag, as a rule. And a face that speaks beside this one makes it a
        conversation, in which voices overlap, so that less can be asked of a match.
        """
        nearby = np.convolve(seconds_by_lag, [0.25, 0.5, 0.25], "same")
        found = _TRUST_IN_OTHERS * nearby / (nearby.sum() + _HALF_TRUST_SECONDS)
        scales = self.match_scale, _SCALE_IN_CONVERSATION
        match_scale = float(np.interp(seconds_beside, _CONVERSATION_SECONDS, scales))
        return self._replace(lags=(1 - found.sum()) * self.lags + found, match_scale=match_scale)


def _usual_lags(spread: float, unusual_share: float) -> np.ndarray:
    usual = np.exp(-(((LAGS - _USUAL_LAG) / spread) ** 2) / 2)
    return (1 - unusual_share) * usual / usual.sum() + unusual_share / len(LAGS)


WHOLE_TRACK = Prior(
    _usual_lags(3, 0.15),
    match_scale=15,
    match_weight=0.12,
    surest_talking=5.0,
    change_in_speech=0.003,
    change_in_pause=0.05,
    causal=False,
)
# Nothing later can take back a stream's mark. So one twitch of a listener's lips counts for
# little, and what is known of a face outlasts a pause.
STREAM = Prior(
    _usual_lags(2, 0.04),
    match_scale=0.48,
    match_weight=2.0,
    surest_talking=1.5,
    change_in_speech=0.002,
    change_in_pause=0.02,
    causal=True,
)


class Evidence(NamedTuple):
    likelihood: np.ndarray
    """(steps, states, lags)."""
    heard: np.ndarray
    """(steps, lags): the chance of speech in the sound that a step is paired with."""
    change: np.ndarray
    """(steps,): the chance that the state is drawn anew."""

    def since(self, step: int) -> Evidence:
        return Evidence(*(values[step:] for values in self))


class Posterior(NamedTuple):
    turn: np.ndarray
    """(steps, lags): the chance that it is this face's turn, at each lag."""
    heard: np.ndarray
    lag: np.ndarray
    """(steps,): the likeliest lag in seconds, whatever the face is doing."""

    @property
    def speaking(self) -> np.ndarray:
        """(steps, lags): the same, less the pauses."""
        return self.turn * self.heard

    @property
    def logits(self) -> np.ndarray:
        chance = self.speaking.sum(axis=1).clip(1e-12, 1 - 1e-12)
        return np.log(chance / (1 - chance))

    def until(self, step: int) -> Posterior:
        return Posterior(*(values[:step] for values in self))

    def seconds_by_lag(self) -> np.ndarray:
        """How much speech the face surely speaks at each lag."""
        speaking = self.speaking
        return speaking[speaking.sum(axis=1) > 0.9].sum(axis=0) / RATE


def _match_in_track(
    similarity: np.ndarray, expected: np.ndarray, exists: np.ndarray, scale: float
) -> np.ndarray:
    """The log of how much better than all the lags each one fits."""
    sharpened = similarity * (scale * expected**2)
    by_chance = ((np.exp(sharpened) * exists).sum(axis=1) + 1) / (exists.sum(axis=1) + 1)
    return sharpened - np.log(by_chance)[:, None]


def _match_in_stream(
    similarity: np.ndarray, expected: np.ndarray, exists: np.ndarray, scale: float
) -> np.ndarray:
    """The log-likelihood ratio of two Gaussians: at chance, and `expected` above it.

    Unclear faces and voices count for more here than in a whole track, and so tell their lag
    sooner. A `scale` of a half would put the boundary midway between the two.
    """
    by_chance = (similarity * exists).sum(axis=1) / (exists.sum(axis=1) + 2)
    return expected * (similarity - by_chance[:, None] - scale * expected)


def gather_evidence(face: FaceCues, sound: SoundCues, first: int, prior: Prior) -> Evidence:
    """Pair each step with the sound at every lag. The face starts at the sound's step `first`.

    A pair belongs to its face's step or, if the prior is causal, to the later of its two steps.
    """
    steps = np.arange(len(face.talking))[:, None]
    face_at = steps - LAGS.clip(min=0) if prior.causal else steps
    sound_at = first + face_at + LAGS
    exists = (face_at >= 0) & (sound_at >= 0) & (sound_at < len(sound.heard))
    face_at, sound_at = face_at.clip(min=0), sound_at.clip(0, len(sound.heard) - 1)

    by_lag = zip(np.broadcast_to(face_at, sound_at.shape).T, sound_at.T, strict=True)
    similarity = np.stack([np.vecdot(face.embedding[f], sound.embedding[s]) for f, s in by_lag], 1)
    expected = face.clarity[face_at] * sound.clarity[sound_at]
    # The other lags show how well these lips match this voice by chance.
    match_of = _match_in_stream if prior.causal else _match_in_track
    match = prior.match_weight * match_of(similarity, expected, exists, prior.match_scale)

    log_odds = (face.talking - _TALKING_BIAS).clip(-prior.surest_talking, prior.surest_talking)
    talking = (_TALKING_WEIGHT * log_odds * face.seen)[face_at]

    before = _SHORT_PAUSE - 1 if prior.causal else _SHORT_PAUSE // 2
    around = range(-before, _SHORT_PAUSE - before)
    heard = (
        reduce(np.maximum, (sound.heard.take(sound_at + k, mode="clip") for k in around)) * exists
    )
    # Lips that rest in a pause say nothing against its being their turn.
    talking = np.where(talking > 0, talking, talking * heard)
    log_likelihood = np.zeros((len(steps), len(_STATE_PRIOR), len(LAGS)))
    log_likelihood[:, _SPEAKS] = talking + match * heard
    log_likelihood[:, _MOUTHS] = talking
    pause = 1 - sound.heard[sound_at[:, LONGEST_LAG + _USUAL_LAG]]
    change = prior.change_in_speech + prior.change_in_pause * pause
    return Evidence(np.exp(log_likelihood), heard, change)


def commonest_lag(seconds_by_lag: np.ndarray) -> float | None:
    """Seconds by which the sound is late for most speech, or None if there is too little."""
    sums = sliding_window_view(seconds_by_lag, 5).sum(axis=1)
    if sums.max() < _LEAST_SECONDS:
        return None
    peak = slice(sums.argmax(), sums.argmax() + 5)
    return float(np.average(LAGS[peak], weights=seconds_by_lag[peak])) / RATE


class LagSearch:
    """The forward and backward passes over one track. Beliefs are (states, lags)."""

    def __init__(self, prior: Prior) -> None:
        self.prior = prior
        self.first_belief = np.outer(_STATE_PRIOR, prior.lags)
        drift = _DRIFT * (np.abs(LAGS - LAGS[:, None]) == 1)
        stay = np.diag(1 - drift.sum(axis=1))
        self._lag_moves = (1 - _JUMP) * (stay + drift) + _JUMP * prior.lags

    @staticmethod
    def _state_moves(evidence: Evidence) -> np.ndarray:
        change = evidence.change[:, None, None]
        return (1 - change) * np.eye(len(_STATE_PRIOR)) + change * _STATE_PRIOR

    def forward(self, evidence: Evidence, belief: np.ndarray | None = None) -> np.ndarray:
        """The belief after each step, from that step and those before it."""
        belief = self.first_belief if belief is None else belief
        beliefs = np.empty_like(evidence.likelihood)
        for step, moves in enumerate(self._state_moves(evidence)):
            belief = moves.T @ belief @ self._lag_moves * evidence.likelihood[step]
            beliefs[step] = belief = belief / belief.sum()
        return beliefs

    def posterior(self, evidence: Evidence, beliefs: np.ndarray, ahead: int | None) -> Posterior:
        """Add what the next `ahead` steps tell of each, or with None all that follow."""
        moves, later = self._state_moves(evidence), np.ones_like(beliefs)

        def step_back(at: int | slice) -> np.ndarray:
            carried = moves[at] @ (later[at] * evidence.likelihood[at]) @ self._lag_moves.T
            return carried / carried.sum(axis=(-2, -1), keepdims=True)

        if ahead is None:
            for step in range(len(beliefs) - 1, 0, -1):
                later[step - 1] = step_back(step)
        else:
            for _ in range(ahead):
                later[:-1] = step_back(slice(1, None))
        joint = beliefs * later
        joint /= joint.sum(axis=(1, 2), keepdims=True)
        lag = LAGS[joint.sum(axis=1).argmax(axis=1)] / RATE
        return Posterior(joint[:, _SPEAKS], evidence.heard, lag)

    def run(self, evidence: Evidence, ahead: int | None = None) -> Posterior:
        return self.posterior(evidence, self.forward(evidence), ahead)
