"""The LTC's loops over time as two Triton kernels, each with one program for each sequence.

Only what depends on the step before is in a kernel; torch does the rest for all steps at once.
A program hands its state to its own next step through memory, hence the barriers.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.autograd.function import once_differentiable

from facevoice.ltc.cell import drives_and_shares

# The fastest on an H100. More warps spend longer on their shared sums than they save.
_LARGEST_TILE, _MOST_SOURCES, _MOST_WARPS = 512, 128, 8
_THREADS_IN_WARP = 32
type Pointer = tl.tensor


@triton.jit
def _forward(
    drives: Pointer,
    holds: Pointer,
    moves: Pointer,
    lengths: Pointer,
    recurrent: Pointer,
    leak: Pointer,
    states: Pointer,
    gates: Pointer,
    time: tl.tensor,
    UNITS: tl.constexpr,
    TILE: tl.constexpr,
    SOURCES: tl.constexpr,
    BOUNDED: tl.constexpr,
) -> None:
    sequence = tl.program_id(0).to(tl.int64)
    for step in range(tl.load(lengths + sequence)):
        row = sequence * time + step
        before = states + (row + sequence) * UNITS
        hold, move = tl.load(holds + row), tl.load(moves + row)
        for first in range(0, UNITS, TILE):
            to = first + tl.arange(0, TILE)
            real = to < UNITS
            f = tl.load(drives + row * 2 * UNITS + to, real, 0.0)
            g = tl.load(drives + row * 2 * UNITS + UNITS + to, real, 0.0)
            for first_source in range(0, UNITS, SOURCES):
                source = first_source + tl.arange(0, SOURCES)[:, None]
                x = tl.load(before + source, source < UNITS, 0.0)
                tile = recurrent + source * 2 * UNITS + to[None, :]
                inside = (source < UNITS) & real[None, :]
                f += tl.sum(x * tl.load(tile, inside, 0.0), 0)
                g += tl.sum(x * tl.load(tile + UNITS, inside, 0.0), 0)
            f = tl.sigmoid(f)
            if BOUNDED:
                g = 2 * tl.sigmoid(2 * g) - 1
            above = hold * tl.load(before + to, real, 0.0) + move * f * g
            below = hold + move * (tl.load(leak + to, real, 1.0) + f)
            tl.store(before + UNITS + to, above / below, real)
            tl.store(gates + row * 2 * UNITS + to, f, real)
            tl.store(gates + row * 2 * UNITS + UNITS + to, g, real)
        tl.debug_barrier()


@triton.jit
def _backward(
    d_outputs: Pointer,
    by_state: Pointer,
    by_drive: Pointer,
    lengths: Pointer,
    transposed: Pointer,
    d_states: Pointer,
    time: tl.tensor,
    UNITS: tl.constexpr,
    TILE: tl.constexpr,
    SOURCES: tl.constexpr,
) -> None:
    sequence = tl.program_id(0).to(tl.int64)
    length = tl.load(lengths + sequence)
    for done in range(1, length):
        row = sequence * time + length - done
        for first in range(0, UNITS, TILE):
            to = first + tl.arange(0, TILE)
            real = to < UNITS
            at = row * UNITS + to
            d_x = tl.load(d_states + at, real, 0.0) * tl.load(by_state + at, real, 0.0)
            d_x += tl.load(d_outputs + at - UNITS, real, 0.0)
            for first_source in range(0, UNITS, SOURCES):
                source = first_source + tl.arange(0, SOURCES)[:, None]
                later = tl.load(d_states + row * UNITS + source, source < UNITS, 0.0)
                slopes = by_drive + row * 2 * UNITS + source
                tile = transposed + source * UNITS + to[None, :]
                inside = (source < UNITS) & real[None, :]
                f = tl.load(slopes, source < UNITS, 0.0) * tl.load(tile, inside, 0.0)
                g = tl.load(slopes + UNITS, source < UNITS, 0.0)
                g *= tl.load(tile + UNITS * UNITS, inside, 0.0)
                d_x += tl.sum(later * (f + g), 0)
            tl.store(d_states + at - UNITS, d_x, real)
        tl.debug_barrier()


def _launch(kernel: Any, like: Tensor, *tensors: Tensor, **options: bool) -> None:
    batch, time, units = like.shape
    tile = min(triton.next_power_of_2(units), _LARGEST_TILE)
    shape = {"UNITS": units, "TILE": tile, "SOURCES": min(tile, _MOST_SOURCES)}
    warps = min(max(tile // _THREADS_IN_WARP, 1), _MOST_WARPS)
    with torch.cuda.device_of(like):
        kernel[(batch,)](*tensors, time, **shape, **options, num_warps=warps)


class _States(torch.autograd.Function):
    """Every step's state, (batch, time, units), with zeros past each sequence's end."""

    @staticmethod
    def forward(ctx: Any, bounded: bool, *given: Tensor) -> Tensor:
        drives, holds, moves, lengths, recurrent, leak = (part.contiguous() for part in given)
        states = drives.new_zeros(len(drives), drives.shape[1] + 1, len(leak))
        gates, after = torch.zeros_like(drives), states[:, 1:]
        shared = holds, moves, lengths, recurrent, leak, states, gates
        _launch(_forward, after, drives, *shared, BOUNDED=bounded)
        ctx.save_for_backward(*shared)
        ctx.bounded = bounded
        return after

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        holds, moves, lengths, recurrent, leak, states, gates = ctx.saved_tensors
        hold, move = holds[..., None], moves[..., None]
        f, g = gates.chunk(2, dim=2)
        x = states[:, 1:]
        below = hold + move * (leak + f)
        moved = move / below
        squashing = 1 - g * g if ctx.bounded else 1
        by_drive = torch.cat([moved * f * (g - x) * (1 - f), moved * f * squashing], dim=2)
        d_outputs = d_outputs.contiguous()
        d_states, transposed = d_outputs.clone(), recurrent.T.contiguous()
        _launch(_backward, x, d_outputs, hold / below, by_drive, lengths, transposed, d_states)
        d_drives = by_drive * d_states.repeat(1, 1, 2)
        d_recurrent = states[:, :-1].flatten(0, 1).T @ d_drives.flatten(0, 1)
        d_leak = -(d_states * moved * x).sum((0, 1))
        return None, d_drives, None, None, None, d_recurrent, d_leak


def gpu_scan(
    inputs: Tensor, steps: Tensor, lengths: Tensor, weight: Tensor, leak: Tensor, bounded: bool
) -> tuple[Tensor, Tensor]:
    """`cell.reference_scan` for 32-bit floats on an NVIDIA GPU."""
    prepared = drives_and_shares(inputs, steps, lengths, weight)
    states = _States.apply(bounded, *prepared, lengths, weight[: len(leak)], leak)
    ends = (lengths - 1)[:, None, None]
    return states.take_along_dim(ends, dim=1)[:, 0], states.sum(dim=1)
