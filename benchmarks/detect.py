"""`facevoice detect` on 720p video with two faces, start-up included, against the playing time.

Further arguments go to the command.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import psutil

from benchmarks.detect_scenes import GRID, RATE, in_turn, read_clip
from benchmarks.timing import print_row
from facevoice.voice.settings import SAMPLE_RATE


def write_720p(path: Path, repeats: int) -> None:
    """Six seconds, encoded as a camera would and then repeated. Ours is quicker to decode."""
    clips = (read_clip(GRID / name, (640, 720)) for name in ("s2/bbaf1n.mpg", "s4/bbaf2a.mpg"))
    frames, audio = in_turn(*clips)
    with av.open(path, "w") as file:
        options = {"preset": "veryfast", "crf": "20"}
        picture = file.add_stream("libx264", RATE, options, width=1280, height=720)
        sound = file.add_stream("aac", 48_000, layout="stereo")
        pictures = [av.VideoFrame.from_ndarray(rgb, format="rgb24") for rgb in frames]
        packets = [packet for frame in [*pictures, None] for packet in picture.encode(frame)]
        for repeat in range(repeats):
            for packet in packets:
                copy = av.Packet(bytes(packet))
                copy.stream, copy.time_base = picture, packet.time_base
                copy.pts, copy.dts = (at + repeat * len(frames) for at in (packet.pts, packet.dts))
                copy.is_keyframe = packet.is_keyframe
                file.mux(copy)
            block = av.AudioFrame.from_ndarray(audio[None], format="fltp", layout="mono")
            block.sample_rate, block.pts = SAMPLE_RATE, repeat * len(audio)
            file.mux(sound.encode(block))
        file.mux(sound.encode(None))


def run(video: Path, *options: str) -> tuple[float, float]:
    """Seconds, and the peak memory in megabytes."""
    command = [sys.executable, "-m", "facevoice", "detect", str(video), "--out", f"{video}.out"]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        [*command, *options], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as job:
        while job.poll() is None:
            peak = max(peak, job.memory_info().rss)
            time.sleep(0.02)
        assert job.returncode == 0, job.stderr.read()
    return time.perf_counter() - start, peak / 1e6


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for seconds, options, target in [
            (30, ["--no-video"], 3),
            (300, ["--no-video"], 3),
            (30, [], 1),
        ]:
            video = Path(folder) / f"{seconds}.mp4"
            if not video.exists():
                write_720p(video, seconds // 6)
            took, memory = run(video, *options, *sys.argv[1:])
            work = f"detect {' '.join(options) or 'with annotated.mp4'}, {seconds} s of 720p"
            print_row(f"{work} ({memory:.0f} MB)", "playing time", took, seconds, target)
