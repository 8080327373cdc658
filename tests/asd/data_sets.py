"""One tiny data set, written in each of AVA's dialects and layouts."""

import csv

import numpy as np
from PIL import Image
from scipy.io import wavfile

from facevoice.asd.data.ava_format import COLUMNS, LABELS
from facevoice.asd.data.ava_layout import check_data_set
from facevoice.asd.data.ava_packing import pack_video
from facevoice.asd.data.store import TrackStore, write_part
from facevoice.face.mesh import FaceMesh
from facevoice.io.face_models import fetch_face_models
from facevoice.media.encode import VideoWriter

VIDEOS = {"-aB3 x": "train", "b": "train", "c": "train", "007": "val", "e": "val"}
WIDTH, HEIGHT, RATE, SECONDS = 160, 96, 30, 4
BOXES = {1: (0.1, 0.25, 0.4, 0.75), 2: (0.5, 0.0, 1.0, 1.0)}
FRAMES = range(50, 66)


def picture(video, frame):
    """A smooth pattern whose brightness tells the frame."""
    y, x = np.indices((HEIGHT, WIDTH))
    grey = 40 + 9 * (frame % 16) + 25 * np.sin(x / 17 + len(video)) * np.cos(y / 23)
    return np.repeat(grey.astype(np.uint8)[..., None], 3, axis=2)


def sound(video):
    rng = np.random.default_rng(list(video.encode()))
    loudness = np.repeat(rng.uniform(200, 6000, SECONDS * 10), 1600)
    return (rng.normal(size=SECONDS * 16000) * loudness).astype(np.int16)


def rows_of(video):
    for face, box in BOXES.items():
        for frame in FRAMES if face == 1 or video != "e" else []:
            label = LABELS[(frame // 6 + face) % 3]
            yield frame, [video, round(frame / RATE, 2), *box, label, f"{video}_0900_0960:{face}"]


def write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def _write_annotations(root, dialect):
    for split in set(VIDEOS.values()):
        videos = [video for video in VIDEOS if VIDEOS[video] == split]
        rows = [row for video in videos for _, row in rows_of(video)]
        if dialect == "official":
            for video in videos:
                path = (
                    root / "csv" / f"ava_activespeaker_{split}_v1.0" / f"{video}-activespeaker.csv"
                )
                write_csv(path, [row for row in reversed(rows) if row[0] == video])
        elif dialect == "talknet":
            rows = [[*row, LABELS.index(row[6]), f"{row[7]}:0"] for row in rows]
            header = [*COLUMNS, "label_id", "instance_id"]
            write_csv(root / "csv" / f"{split}_orig.csv", [header, *rows])
            (root / "csv" / f"{split}_loader.csv").write_text(
                f"{rows[0][7]}\t3\t25.0\t[0, 1, 1]\t7"
            )
        else:
            rows = [[*row[:2], *[""] * 5, row[7], int(row[6] == LABELS[1])] for row in rows]
            header = ["video", "time", "x1", "y1", "x2", "y2", "name", "entity", "speaking"]
            write_csv(root / "csv" / f"{split}_labels.csv", [header, *rows])


def write_data_set(root, dialect="talknet", layout="crops"):
    """`layout` is `crops`, `track_audio` (crops and a WAV a track) or `videos`."""
    _write_annotations(root, dialect)
    for video, split in VIDEOS.items():
        if layout == "videos":
            (folder := root / "orig_videos" / "trainval").mkdir(parents=True, exist_ok=True)
            with VideoWriter(folder / f"{video}.mp4", WIDTH, HEIGHT, rate=RATE, quality=5) as film:
                for frame in range(SECONDS * RATE):
                    film.add_frame(picture(video, frame), frame / RATE)
                film.add_audio(sound(video) / 32768)
            continue
        for frame, (_, time, *box, _, entity) in rows_of(video):
            (folder := root / "clips_videos" / split / video / entity).mkdir(
                parents=True, exist_ok=True
            )
            pixels = np.rint(np.multiply(box, [WIDTH, HEIGHT] * 2)).tolist()
            Image.fromarray(picture(video, frame)).crop(pixels).save(folder / f"{time:.2f}.jpg")
            if layout == "track_audio" and frame == FRAMES[0]:
                (folder := root / "clips_audios" / split / video).mkdir(parents=True, exist_ok=True)
                cut = sound(video)[round(time * 16000) : round(FRAMES[-1] / RATE * 16000)]
                wavfile.write(folder / f"{entity}.wav", 16000, cut)
        if layout == "crops":
            folder = root / "orig_audios" / ("" if dialect == "cvmc" else "trainval")
            folder.mkdir(parents=True, exist_ok=True)
            wavfile.write(folder / f"{video}.wav", 16000, sound(video))
    return root


def pack(root, folder):
    mesh = FaceMesh(fetch_face_models())
    with write_part(folder) as part:
        for _, rows in check_data_set(root).groupby("video_id"):
            pack_video(part, root, rows, mesh)
    return TrackStore([folder])
