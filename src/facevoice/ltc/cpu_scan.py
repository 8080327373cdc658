"""The compiled CPU loops as a torch function, with the sequences dealt out among threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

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

Result = TypeVar("Result")


class _Share:
    """One thread's sequences, longest first, and what it recorded of them."""

    def __init__(self, order: np.ndarray, lengths: np.ndarray, weight: Tensor, record: bool):
        self.order = order.copy()
        self.active = np.arange(lengths[order[0]])[:, None] < lengths[order]
        self.running = self.active.sum(axis=1)
        rows = self.running.sum() if record else len(order)
        self.seen, self.gates = (np.empty((rows, width), np.float32) for width in weight.shape)


def _run(work: Callable[[_Share], Result], shares: Sequence[_Share]) -> list[Result]:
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
        counts = lengths.numpy()
        order = np.argsort(-counts, kind="stable")
        worthwhile = int(counts.sum()) * weight.numel() // _WORK_PER_THREAD
        threads = max(1, min(torch.get_num_threads(), len(order), worthwhile))
        shares = [_Share(order[n::threads], counts, weight, record) for n in range(threads)]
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
        units = len(leak)
        cell = weight[:units].T.copy(), leak, ctx.bounded
        d_outputs = _array(d_last).copy(), _array(d_total)
        d_inputs = np.zeros(ctx.shape, np.float32) if ctx.needs_input_grad[0] else None

        def work(share: _Share) -> tuple[np.ndarray, np.ndarray]:
            d_drives, d_leak = np.empty_like(share.gates), np.zeros_like(leak)
            plan, tape = (share.order, share.running), (share.seen, share.gates)
            cpu_kernel.backward(steps, *plan, *cell, *tape, *d_outputs, d_drives, d_leak)
            if d_inputs is not None:
                times, places = share.active.nonzero()
                d_inputs[share.order[places], times] = d_drives @ weight[units:-1].T
            return share.seen.T @ d_drives, d_leak

        parts = zip(*_run(work, ctx.shares), strict=True)
        d_weight, d_leak = (torch.from_numpy(sum(part)) for part in parts)
        d_x = None if d_inputs is None else torch.from_numpy(d_inputs)
        return d_x, None, None, d_weight, d_leak, None, None


def cpu_scan(
    inputs: Tensor, steps: Tensor, lengths: Tensor, weight: Tensor, leak: Tensor, bounded: bool
) -> tuple[Tensor, Tensor]:
    """`cell.reference_scan` for 32-bit floats on a CPU. Padding is never read."""
    record = torch.is_grad_enabled() and any(t.requires_grad for t in (inputs, weight, leak))
    return _Scan.apply(inputs, steps, lengths, weight, leak, bounded, record)
