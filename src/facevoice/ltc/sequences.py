"""Sequences of uneven length, kept on disk and served in batches of similar length."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from facevoice.io.parquet import MFCC_COLUMNS, as_matrix, read_clips

_POOLED_BATCHES = 8


class Batch(NamedTuple):
    x: np.ndarray
    delta_t: np.ndarray
    lengths: np.ndarray


class Sequences(Protocol):
    lengths: np.ndarray

    def take(self, indices: np.ndarray) -> Batch: ...


def batches_by_length(
    indices: np.ndarray, lengths: np.ndarray, size: int, rng: np.random.Generator | None = None
) -> list[np.ndarray]:
    """Batches of similar length. With `rng` they are shuffled, and differ from epoch to epoch."""
    pool = size * _POOLED_BATCHES if rng else max(len(indices), 1)
    indices = rng.permutation(indices) if rng else indices
    indices = indices[np.lexsort((lengths[indices], np.arange(len(indices)) // pool))]
    batches = [indices[first : first + size] for first in range(0, len(indices), size)]
    return [batches[index] for index in rng.permutation(len(batches))] if rng else batches


def padded(sequences: list[np.ndarray]) -> Batch:
    """Evenly sampled (frames, features) arrays as one batch."""
    lengths = np.array([len(frames) for frames in sequences])
    x = np.zeros((len(lengths), lengths.max(), sequences[0].shape[1]), np.float32)
    for row, frames in zip(x, sequences, strict=True):
        row[: len(frames)] = frames
    return Batch(x, np.ones(x.shape[:2], np.float32), lengths)


def warped(batch: Batch, amount: float, rng: np.random.Generator) -> Batch:
    """Each sequence with its ends cut, and with frames dropped or repeated to change its tempo."""
    x, delta_t, lengths = batch
    head, tail = rng.uniform(0, amount, (2, len(x))) * lengths
    tempo = np.exp(rng.uniform(-amount, amount, len(x)))
    new_lengths = np.ceil((lengths - head - tail) / tempo).astype(np.int64)
    frames = head[:, None] + tempo[:, None] * np.arange(new_lengths.max())
    picked = np.arange(len(x))[:, None], np.minimum(frames.astype(int), lengths[:, None] - 1)
    return Batch(x[picked], delta_t[picked], new_lengths)


def mean_and_scale(sequences: Sequences, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean and standard deviation over the frames of the given sequences."""
    sums = squares = np.zeros(1)
    for batch in batches_by_length(indices, sequences.lengths, 64):
        frames = sequences.take(batch).x.astype(np.float64)  # Padding is zero, and adds nothing.
        sums = sums + np.einsum("btf->f", frames)
        squares = squares + np.einsum("btf,btf->f", frames, frames)
    count = sequences.lengths[indices].sum()
    mean = sums / count
    scale = np.sqrt((squares / count - mean**2).clip(0))
    return mean, np.where(scale > 1e-6, scale, 1)


class MfccSequences:
    """The speech frames of each window of an MFCC table.

    Parquet decodes a whole row group to give one row, so the table is streamed once into a plain
    file, from which a batch reads only its own frames. Memory holds a few numbers a window.
    """

    def __init__(self, table: Path, wanted: Iterable[str], cache: Path) -> None:
        self._cache, wanted = cache, set(wanted)
        clips, lengths = [], []
        with cache.open("wb") as file:
            for clip, rows in read_clips(table, ["window", "speech", *MFCC_COLUMNS]):
                if clip in wanted:
                    speech = rows["speech"].to_numpy()
                    file.write(as_matrix(rows, MFCC_COLUMNS)[speech].astype(np.float32).tobytes())
                    _, counts = np.unique(rows["window"].to_numpy()[speech], return_counts=True)
                    clips += [clip] * len(counts)
                    lengths += counts.tolist()
        self.clips, self.lengths = np.array(clips, object), np.array(lengths, np.int64)
        self._firsts = self.lengths.cumsum() - self.lengths

    def take(self, indices: np.ndarray) -> Batch:
        width = len(MFCC_COLUMNS)
        sequences = []
        with self._cache.open("rb", buffering=0) as file:
            for first, length in zip(self._firsts[indices], self.lengths[indices], strict=True):
                file.seek(first * width * 4)
                frames = np.frombuffer(file.read(length * width * 4), np.float32)
                sequences.append(frames.reshape(length, width))
        return padded(sequences)
