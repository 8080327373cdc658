"""The peers' side of `benchmarks.media`. It runs in mediapipe's own environment."""

import sys
import time
from pathlib import Path

import cv2
import mediapipe
import numpy as np


def meshes(frames: list[np.ndarray], faces: int) -> list[np.ndarray]:
    height, width = frames[0].shape[:2]
    with mediapipe.solutions.face_mesh.FaceMesh(max_num_faces=faces) as mesh:
        found = [mesh.process(frame).multi_face_landmarks for frame in frames]
    return [
        np.array([(point.x * width, point.y * height) for point in faces[0].landmark])
        for faces in found
        if faces
    ]


def landmarks(frames_file: str, points_file: str, faces: str) -> None:
    """Print the best time for the frames, and save their points."""
    frames, times = list(np.load(frames_file)), []
    for _ in range(3):
        with mediapipe.solutions.face_mesh.FaceMesh(max_num_faces=int(faces)) as mesh:
            mesh.process(frames[0])
            start = time.perf_counter()
            for frame in frames:
                mesh.process(frame)
            times.append(time.perf_counter() - start)
    np.save(points_file, meshes(frames, 1))
    print(min(times))


def plain_loop(folder: str) -> None:
    """Landmarks, ratios, speech and MFCCs as a researcher would script them."""
    import av
    import librosa
    import silero_vad
    import torch
    from scipy.spatial.distance import pdist

    detector = silero_vad.load_silero_vad()
    for path in sorted(Path(folder).glob("*.mpg")):
        video, frames = cv2.VideoCapture(str(path)), []
        while (frame := video.read()[1]) is not None:
            frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
        # Room for two faces is the only way to learn that a frame holds exactly one.
        np.median([pdist(points[:68]) for points in meshes(frames, 2)], axis=0)
        with av.open(str(path)) as container:
            sound = np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])
        audio = librosa.resample(np.float32(sound.mean(0) / 32768), orig_sr=44100, target_sr=16000)
        silero_vad.get_speech_timestamps(torch.from_numpy(audio), detector)
        cepstra = librosa.feature.mfcc(y=audio, sr=16000, n_mfcc=13, n_fft=512, hop_length=160)
        librosa.feature.delta(librosa.feature.delta(cepstra))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    {"landmarks": landmarks, "plain_loop": plain_loop}[sys.argv[1]](*sys.argv[2:])
