"""Telling a machine's want of memory, disk or file handles from a fault of the file being read."""

import errno
import re
from contextlib import suppress
from pathlib import Path

from facevoice.errors import MachineFault

_EXHAUSTED = {errno.ENOMEM, errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EAGAIN}
_AWAY = {errno.ESTALE, errno.ENOTCONN, errno.ETIMEDOUT}
_LARGEST_FRAME_BYTES = 256 << 20


def blame_the_machine(error: BaseException) -> None:
    """Raise `MachineFault` if that is what an error from reading a file comes down to."""
    if isinstance(error, MemoryError):
        raise MachineFault("out of memory") from error
    if getattr(error, "errno", None) in _EXHAUSTED | _AWAY:
        raise MachineFault(getattr(error, "strerror", None) or str(error)) from error


def check_memory_limit() -> None:
    """Under `ulimit -v`, a decoder that gets no memory may only skip frames, with no error."""
    import psutil

    with suppress(AttributeError, FileNotFoundError):  # Only Linux tells a process's peak.
        limit, _ = psutil.Process().rlimit(psutil.RLIMIT_AS)
        status = Path("/proc/self/status").read_text()
        peak = 1024 * sum(map(int, re.findall(r"VmPeak:\s*(\d+)", status)))
        if limit != psutil.RLIM_INFINITY and peak + _LARGEST_FRAME_BYTES > limit:
            raise MachineFault(f"out of memory, at the limit of {limit >> 20:,} MB")
