import asyncio
import io
from http.client import HTTPConnection

import aiohttp
import numpy as np
import pytest
from PIL import Image

from facevoice.cli import main
from facevoice.live.session import FRAME, HEADER, LARGEST_MESSAGE, SOUND
from fixtures.grid_scenes import side_by_side

browser = pytest.importorskip("fixtures.browser", reason="playwright is not installed")
needs_chromium = pytest.mark.skipif(not browser.CHROMIUM, reason="chromium is not on the PATH")


@pytest.fixture(scope="module")
def address():
    with browser.live_server() as address:
        yield address


def frame_message(time, rgb):
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=85)
    return HEADER.pack(FRAME, time) + file.getvalue()


def sound_message(samples):
    return HEADER.pack(SOUND, 16_000) + samples.astype("<f4").tobytes()


def talk_to(address, conversation):
    async def connected():
        async with aiohttp.ClientSession(address) as client, client.ws_connect("/stream") as socket:
            return await asyncio.wait_for(conversation(client, socket), 60)

    return asyncio.run(connected())


async def until_answered(socket, frames):
    updates = [await socket.receive_json()]
    while updates[-1]["frames_received"] < frames:
        updates.append(await socket.receive_json())
    return updates


async def until_closed(socket):
    while (message := await socket.receive()).type == aiohttp.WSMsgType.TEXT:
        pass
    return message


@pytest.mark.parametrize("path", ["/stream", "/speaker_status", "/video_feed"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Origin": "https://other.test"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_are_refused(address, path, headers):
    connection = HTTPConnection(address.removeprefix("http://"), timeout=30)
    connection.request("GET", path, headers=headers)
    assert connection.getresponse().status == 403


def test_status_and_feed_show_the_speaker(address, two_people):
    async def conversation(client, socket):
        feed = await client.get("/video_feed")
        for index, rgb in enumerate(side_by_side(*two_people)[:45]):
            await socket.send_bytes(sound_message(two_people[0].audio[index * 640 :][:640]))
            await socket.send_bytes(frame_message(index / 25, rgb))
            await until_answered(socket, index + 1)
        status = await (await client.get("/speaker_status")).json()
        part = await aiohttp.MultipartReader.from_response(feed).next()
        return status, await part.read(), feed.headers

    status, jpeg, headers = talk_to(address, conversation)
    assert [(face["track"], face["speaking"]) for face in status["faces"]] == [
        (0, True),
        (1, False),
    ]
    assert Image.open(io.BytesIO(jpeg)).size == (720, 288)
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"


def test_frames_that_come_too_fast_are_dropped_and_sound_is_not(address, two_people):
    frames = [frame_message(i / 25, rgb) for i, rgb in enumerate(side_by_side(*two_people))]

    async def conversation(_, socket):
        for frame in frames:
            await socket.send_bytes(sound_message(np.zeros(640)))
            await socket.send_bytes(frame)
        return await until_answered(socket, 75)

    updates = talk_to(address, conversation)
    assert sum(update["new_frame"] for update in updates) < 60
    assert (updates[-1]["time"], updates[-1]["lips"][0][0]) == (3, 2.96)


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (HEADER.pack(FRAME, 0) + bytes(LARGEST_MESSAGE), 1009),
        (frame_message(0, np.zeros((8, 4000, 3), np.uint8)), 1008),
        (HEADER.pack(FRAME, 0) + b"not a picture", 1008),
        (HEADER.pack(SOUND, np.nan) + bytes(64), 1008),
        (b"", 1008),
    ],
    ids=["oversized", "too wide", "no JPEG", "no rate", "empty"],
)
def test_bad_messages_close_the_connection(address, message, code):
    async def conversation(_, socket):
        await socket.send_bytes(message)
        return await until_closed(socket)

    assert talk_to(address, conversation).data == code


def test_a_second_page_takes_over(address):
    async def conversation(client, first):
        async with client.ws_connect("/stream") as second:
            closed = await until_closed(first)
            await second.send_bytes(sound_message(np.zeros(1600)))
            return closed.extra, (await second.receive_json())["time"]

    assert talk_to(address, conversation) == ("Another page has taken over.", 0.1)


def test_a_busy_port_gets_a_message(address, capsys):
    assert main(["live", "--port", address.rpartition(":")[2]]) == 1
    assert "Give another to --port" in capsys.readouterr().err


def marks_by_side(updates):
    faces = [face for update in updates if update["new_frame"] for face in update["faces"]]
    return np.bincount([face["box"][0] > 0.5 for face in faces if face["speaking"]], minlength=2)


@needs_chromium
def test_the_camera_page_marks_the_right_face(address, two_people, tmp_path):
    devices = browser.fake_devices(tmp_path, side_by_side(*two_people), two_people[1].audio)
    with browser.open_page(address, devices) as page:
        # On a busy machine the fake devices stutter and drift apart, so they get fresh starts.
        for _ in range(5):
            page.click("#camera")
            browser.watch(page, 1)
            updates = browser.watch(page, 6)
            left, right = marks_by_side(updates)
            rate = sum(update["new_frame"] for update in updates) / 6
            if rate >= 15 and right > max(5 * left, 25):
                break
        else:
            pytest.fail(
                f"{right} marks on the speaker, {left} on the other face, at {rate:.0f} fps"
            )
        page.get_by_text("Speaking: face 1", exact=True).wait_for()
        page.select_option("#model", "correlator")
        browser.watch(page, 0.5)
        assert page.request.get(f"{address}/speaker_status").json()["model"] == "correlator"
        page.click("#stop")
        browser.watch(page, 0.5)
        assert page.request.get(f"{address}/speaker_status").json()["faces"] == []


@needs_chromium
def test_a_video_file_in_place_of_the_camera(address, dialogue):
    with browser.open_page(address) as page:
        with page.expect_file_chooser() as chooser:
            page.click("#choose")
        chooser.value.set_files(dialogue)
        for verdict in ("Speaking: face 0", "Speaking: face 1"):
            page.get_by_text(verdict, exact=True).wait_for()


@needs_chromium
@pytest.mark.parametrize(
    ("options", "explanation"),
    [
        (["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream=deny"], "refused"),
        (
            ["--use-fake-device-for-media-stream=device-count=0", "--use-fake-ui-for-media-stream"],
            "No camera",
        ),
    ],
)
def test_a_refused_or_missing_camera_is_explained(address, options, explanation):
    with browser.open_page(address, options) as page:
        page.click("#camera")
        assert explanation in page.get_by_role("alert").inner_text()
