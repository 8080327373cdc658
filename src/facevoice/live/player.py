"""`/file`: the socket of a page that plays a video file.

The page sends the file's size and then its bytes, each piece once the last is `received`, and is
told what `file` it is. It says whether to `convert` it, and if so is sent a copy that it can play.
From then on it sends its playhead, and is sent the frames of the next seconds with their marks.
The first playhead takes over from any other page, so a file that is refused disturbs nobody.
"""

import asyncio
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import numpy as np
from aiohttp import WSMsgType, web
from pydantic import BaseModel, Field, ValidationError

from facevoice.errors import InputError
from facevoice.live.pictures import marked_jpeg
from facevoice.live.playback import Playback
from facevoice.live.session import LARGEST_MESSAGE
from facevoice.live.stage import HEARTBEAT, Stage
from facevoice.live.updates import faces_as_json
from facevoice.live.video_file import FASTEST_RATE, VideoFile
from facevoice.media.decode import LONGEST_HOURS, Recording
from facevoice.speakers.frames import Frame

_AHEAD = 2.0  # Seconds past the playhead that are scored.
_LONGEST_QUIET = 1.5  # Seconds without a playhead, after which the page counts as paused.
_TICK = 1 / FASTEST_RATE
_ROUNDING = 1e-3  # Seconds by which a frame's time may have been rounded up.


class _Offer(BaseModel):
    size: int = Field(ge=0)


class _Wish(BaseModel):
    convert: bool


class _Playhead(BaseModel):
    run: int
    """Another number after each jump or change of model."""
    model: str
    time: float = Field(ge=0, le=LONGEST_HOURS * 3600)
    playing: bool


async def _receive(socket: web.WebSocketResponse, kind: WSMsgType) -> str | bytes:
    message = await socket.receive()
    if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
        raise ConnectionResetError
    if message.type != kind:
        raise InputError(f"A {kind.name.lower()} message was expected. Load the page again.")
    return message.data


async def _receive_json[Said: BaseModel](socket: web.WebSocketResponse, kind: type[Said]) -> Said:
    try:
        return kind.model_validate_json(await _receive(socket, WSMsgType.TEXT))
    except ValidationError:
        raise InputError("This message was not expected. Load the page again.") from None


async def _receive_file(socket: web.WebSocketResponse, path: Path) -> None:
    size = (await _receive_json(socket, _Offer)).size
    if size > shutil.disk_usage(path.parent).free:
        raise InputError(
            f"There is no room for a copy of this file in {path.parent.parent}. "
            "Start facevoice live with TMPDIR set to a folder that has room."
        )
    with path.open("wb") as file:
        while file.tell() < size:
            await socket.send_json({"received": file.tell()})
            piece = await _receive(socket, WSMsgType.BINARY)
            assert isinstance(piece, bytes)
            file.write(piece)


async def _send_copy(socket: web.WebSocketResponse, file: VideoFile, path: Path) -> None:
    shares = file.convert(path)
    while (share := await asyncio.to_thread(next, shares, None)) is not None:
        await socket.send_json({"converted": share})
    with path.open("rb") as copy:
        while piece := copy.read(LARGEST_MESSAGE):
            await socket.send_bytes(piece)
    path.unlink()
    await socket.send_json({"copied": True})


async def _beat(socket: web.WebSocketResponse) -> None:
    while True:
        await socket.send_json({})
        await asyncio.sleep(HEARTBEAT)


async def follow_file(stage: Stage, socket: web.WebSocketResponse) -> None:
    with TemporaryDirectory(prefix="facevoice-live-") as folder:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_beat(socket))
            await _receive_file(socket, path := Path(folder, "video"))
            # Not in the worker, which another page may be using.
            file = await asyncio.to_thread(VideoFile, path)
            await socket.send_json({"file": file.describe()})
            if (await _receive_json(socket, _Wish)).convert:
                await _send_copy(socket, file, Path(folder, "copy.mp4"))
            player = _Player(stage, socket, file, await _receive_json(socket, _Playhead))
            async with stage.taken_by(socket):
                await player.follow()


class _Player:
    def __init__(
        self, stage: Stage, socket: web.WebSocketResponse, file: VideoFile, playhead: _Playhead
    ) -> None:
        self._stage, self._socket, self._file = stage, socket, file
        self._playhead, self._told_at = playhead, monotonic()
        self._playback: Playback | None = None
        self._for_feed = Recording(file.recording.path)
        self._picture: tuple[float, np.ndarray] | None = None

    async def follow(self) -> None:
        """Until the socket closes."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_ahead())
            tasks.create_task(self._publish())
            while True:
                self._playhead = await _receive_json(self._socket, _Playhead)
                self._told_at = monotonic()

    def _now(self) -> tuple[float, bool]:
        """The time on the page's screen, and whether it runs."""
        quiet = monotonic() - self._told_at
        if self._playhead.playing and quiet < _LONGEST_QUIET:
            return self._playhead.time + quiet, True
        return self._playhead.time, False

    async def _keep_ahead(self) -> None:
        stage = self._stage
        while True:
            start, self._playback = self._playhead, None
            stage.choose_model(start.model)
            self._playback = playback = await stage.in_worker(
                Playback, self._file, stage.model.for_file, stage.tracker, start.time
            )
            while self._playhead.run == start.run:
                if playback.scored_until < self._now()[0] + _AHEAD:
                    update = await stage.in_worker(playback.advance)
                    await self._socket.send_json(update | {"run": start.run})
                else:
                    await asyncio.sleep(_TICK)

    async def _publish(self) -> None:
        """Keep the status and the feed at the frame that the page shows."""
        stage = self._stage
        while True:
            began = monotonic()
            frame = self._playback and self._playback.frame_at(*self._now())
            stage.faces = faces_as_json(frame.faces if frame else [])
            if frame and stage.feed.is_watched:
                stage.feed.show(await asyncio.to_thread(self._marked, frame))
            await asyncio.sleep(began + _TICK - monotonic())

    def _marked(self, frame: Frame) -> bytes:
        """The frame is decoded again, since keeping all that are scored takes gigabytes at 4K."""
        if self._picture is None or self._picture[0] != frame.time:
            _, rgb = next(self._for_feed.frames(max(frame.time - _ROUNDING, 0)))
            self._picture = frame.time, rgb
        return marked_jpeg(self._picture[1], frame.faces)
