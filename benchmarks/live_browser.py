"""The live page in headless Chromium, with files for its camera and microphone."""

import re
import shutil
import signal
import subprocess
import sys
import wave
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.detect_scenes import RATE
from facevoice.voice.settings import SAMPLE_RATE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
_KEEP_UPDATES = """window.updates = [];
addEventListener("speakers", ({detail}) => updates.push({...detail, at: performance.now() / 1000}));
"""


@contextmanager
def live_server(*options: str) -> Iterator[str]:
    """Run `facevoice live` on a free port, and give its address."""
    command = [sys.executable, "-m", "facevoice", "live", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield re.findall(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)


def fake_devices(folder: Path, frames: np.ndarray, audio: np.ndarray) -> list[str]:
    """Chromium's options for a camera and a microphone that loop over these."""
    height, width = frames.shape[1:3]
    with (folder / "camera.y4m").open("wb") as camera:
        camera.write(f"YUV4MPEG2 W{width} H{height} F{RATE}:1 Ip A1:1 C420jpeg\n".encode())
        for frame in frames:
            luma, *chroma = Image.fromarray(frame).convert("YCbCr").split()
            planes = [luma, *(plane.reduce(2) for plane in chroma)]
            camera.write(b"FRAME\n" + b"".join(plane.tobytes() for plane in planes))
    with wave.open(str(folder / "microphone.wav"), "wb") as microphone:
        microphone.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        microphone.writeframes((audio.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={folder / 'camera.y4m'}",
        f"--use-file-for-fake-audio-capture={folder / 'microphone.wav'}",
    ]


@contextmanager
def open_page(address: str, options: Sequence[str] = ()) -> Iterator[Page]:
    """Fails on leaving if the page logged an error or asked another host for anything."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*_OFFLINE, *options])
        page = browser.new_page(viewport={"width": 1100, "height": 700})
        faults: list[object] = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: faults.extend([line.text] * (line.type == "error")))
        page.on("request", lambda asked: faults.extend([asked.url] * (address not in asked.url)))
        page.add_init_script(_KEEP_UPDATES)
        page.goto(address)
        yield page
        browser.close()
    assert not faults, faults


def watch(page: Page, seconds: float) -> list[dict[str, Any]]:
    """The server's updates over the next seconds, each with `at`, the time it was drawn."""
    page.evaluate("updates.length = 0")
    page.wait_for_timeout(1000 * seconds)
    return page.evaluate("updates")
