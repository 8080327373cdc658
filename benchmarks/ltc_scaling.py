"""Time and peak memory of reading an MFCC table and training for an epoch, at two sizes."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.ltc import CLASSES, write_random_mfcc
from facevoice.ltc.sequences import MfccSequences
from facevoice.ltc.settings import LtcSettings
from facevoice.ltc.task import Labelling, train_network


def _measure(count: int) -> str:
    with TemporaryDirectory() as name:
        folder = Path(name)
        clips = write_random_mfcc(folder / "mfcc", count, 300)
        start = time.process_time()
        windows = MfccSequences(folder / "mfcc", clips, folder / "frames")
        train, val = np.split(np.arange(count), [count * 4 // 5])
        task = Labelling(windows, np.arange(count) % CLASSES, train, val, LtcSettings(max_epochs=1))
        train_network("ltc", task, CLASSES, seed=0)
        seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{count:,} clips of 3 s: {seconds:.1f} s of CPU, {peak:.0f} MB at the peak"


def main() -> None:
    for count in (1_000, 10_000):
        with ProcessPoolExecutor(1) as fresh_process:
            print(fresh_process.submit(_measure, count).result())


if __name__ == "__main__":
    main()
