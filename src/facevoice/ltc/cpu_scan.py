"""The compiled CPU loops as a torch function, with the sequences dealt out among threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401  numba calls SciPy's BLAS, which `_BLAS` must find loaded.
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor
from torch.autograd.function import once_differentiable

from facevoice.ltc import cpu_kernel

_BLAS = ThreadpoolController().select(user_api="blas")
# A thread must have this many multiply-adds to do before it repays its start.
_WORK_PER_THREAD = 10_000_000


class _Share(NamedTuple):
    """One thread's sequences, longest first, and what it records of them."""

    order: np.ndarray
    running: np.ndarray
    seen: np.ndarray
    gates: np.ndarray


def _deal(lengths: np.ndarray, weight: Tensor, record: bool) -> list[_Share]:
    longest_first = np.argsort(-lengths, kind="stable")
    multiply_adds = int(lengths.sum()) * weight.numel()
    useful_threads = min(len(lengths), multiply_adds // _WORK_PER_THREAD)
    threads = max(1, min(torch.get_num_threads(), useful_threads))
    rows = lengths if record else np.ones_like(lengths)
    # The allocator keeps one large block for the next batch. Several go back to the system, and
    # mapping them again would take a quarter of the time.
    tape = np.empty(rows.sum() * sum(weight.shape), np.float32)
    shares = []
    for thread in range(threads):
        order = longest_first[thread::threads].copy()
        running = np.sum(np.arange(lengths[order[0]])[:, None] < lengths[order], axis=1)
        count = rows[order].sum()
        seen, gates, tape = np.split(tape, count * np.cumsum(weight.shape))
        shares.append(_Share(order, running, seen.reshape(count, -1), gates.reshape(count, -1)))
    return shares


def _run[Result](work: Callable[[_Share], Result], shares: Sequence[_Share]) -> list[Result]:
    with _BLAS.limit(limits=1), ThreadPoolExecutor(len(shares)) as pool:
        others = [pool.submit(work, share) for share in shares[1:]]
        return [work(shares[0]), *(other.result() for other in others)]


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        steps: Tensor,
        lengths: Tensor,
        weight: Tensor,
        leak: Tensor,
        bounded: bool,
        record: bool,
    ) -> tuple[Tensor, Tensor]:
        shares = _deal(lengths.numpy(), weight, record)
        sequences = _array(inputs), _array(steps)
        cell = _array(weight), _array(leak), bounded
        states, totals = (np.zeros((len(inputs), len(leak)), np.float32) for _ in range(2))

        def work(share: _Share) -> None:
            plan, tape = (share.order, share.running), (record, share.seen, share.gates)
            cpu_kernel.forward(*sequences, *plan, *cell, *tape, states, totals)

        _run(work, shares)
        ctx.save_for_backward(steps, weight, leak)
        ctx.shares, ctx.bounded, ctx.shape = shares, bounded, inputs.shape
        return torch.from_numpy(states), torch.from_numpy(totals)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_last: Tensor, d_total: Tensor) -> tuple[Tensor | None, ...]:
        steps, weight, leak = map(_array, ctx.saved_tensors)
        to_inputs = ctx.needs_input_grad[0]
        sources = weight[:-1] if to_inputs else weight[: len(leak)]
        cell = sources.T.copy(), leak, ctx.bounded
        d_outputs = _array(d_last).copy(), _array(d_total)
        d_inputs = np.zeros(ctx.shape if to_inputs else (0, 0, 0), np.float32)

        def work(share: _Share) -> tuple[np.ndarray, np.ndarray]:
            plan, tape = (share.order, share.running), (share.seen, share.gates)
            return cpu_kernel.backward(steps, *plan, *cell, *tape, *d_outputs, d_inputs)

        parts = zip(*_run(work, ctx.shares), strict=True)
        d_weight, d_leak = (torch.from_numpy(sum(part)) for part in parts)
        d_x = torch.from_numpy(d_inputs) if to_inputs else None
        return d_x, None, None, d_weight, d_leak, None, None


def cpu_scan(
    inputs: Tensor, steps: Tensor, lengths: Tensor, weight: Tensor, leak: Tensor, bounded: bool
) -> tuple[Tensor, Tensor]:
    """`cell.reference_scan` for 32-bit floats on a CPU. Padding is never read."""
    record = torch.is_grad_enabled() and any(t.requires_grad for t in (inputs, weight, leak))
    return _Scan.apply(inputs, steps, lengths, weight, leak, bounded, record)
