"""Each frame's head pose, from the table where it has one, and its face seen from the front."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from safetensors.numpy import load_file
from scipy.spatial.transform import Rotation

from facevoice.face.frontal import SHIPPED, frontalise, turn_term
from facevoice.face.geometry import POINTS
from facevoice.face.landmark_tables import column_named, landmark_source
from facevoice.face.pose import RIGID_HEAD, RIGID_POINTS, head_pose
from facevoice.io.delimited import Table

PoseSource = Literal["openface 3-D", "openface", "pyfeat", "landmarks"]
POSE_TERMS = 5
_OPENFACE_ANGLES = ["pose_Rx", "pose_Ry", "pose_Rz"]
_PYFEAT_ANGLES = ["Yaw", "Pitch"]
_POINTS_3D = [f"{axis}_{point}" for point in range(POINTS) for axis in "XYZ"]
_TYPICAL_ANGLE = 30.0  # Degrees.
ONE_DEGREE = 1 / _TYPICAL_ANGLE
"""In the units of `pose_terms`."""
# Talking leaves these points of the outline still, but a raised cheek or a dropped jaw moves them,
# which reads as a nod. Leaving them out makes the pose noisier, so they count half.
_CHEEKS = [2, 14]
_IS_CHEEK = np.isin(RIGID_POINTS, _CHEEKS)
_RIGID = np.column_stack([RIGID_HEAD, np.ones(len(RIGID_HEAD))])
_CHEEKS_FROM_OTHERS = _RIGID[_IS_CHEEK] @ np.linalg.pinv(_RIGID[~_IS_CHEEK])


@dataclass(frozen=True)
class PoseColumns:
    """What a table says of the head's pose."""

    source: PoseSource
    angles: list[str]
    points_3d: list[str]
    has_position: bool = False

    @classmethod
    def of(cls, table: Table) -> PoseColumns:
        def has(names: list[str]) -> bool:
            return all(column_named(table, name) for name in names)

        if has(_OPENFACE_ANGLES) and set(_POINTS_3D) <= set(table.names):
            return cls("openface 3-D", _OPENFACE_ANGLES, _POINTS_3D)
        if has(_OPENFACE_ANGLES):
            return cls("openface", _OPENFACE_ANGLES, [])
        if landmark_source(table) == "pyfeat" and has(_PYFEAT_ANGLES):
            return cls("pyfeat", _PYFEAT_ANGLES, [], has_position=has(["X", "Y", "Z"]))
        return cls("landmarks", [], [])

    def yaw_and_pitch(self, points: np.ndarray, columns: pd.DataFrame) -> np.ndarray:
        """(rows, 2) in degrees. Where the table has no angle, the 2-D landmarks give it."""
        given = columns[self.angles].to_numpy(float)
        if self.source == "landmarks":
            angles = np.full((len(points), 2), np.nan)
        elif self.source == "pyfeat":
            # Releases that also give the head's position write radians, and older ones degrees.
            in_radians = self.has_position and not (np.abs(given) > np.pi).any()
            angles = np.degrees(given) if in_radians else given.copy()
        else:
            angles = np.degrees(np.column_stack([-given[:, 1], given[:, 0]]))
        lacking = ~np.isfinite(angles).all(axis=1)
        angles[lacking] = head_pose(_with_steadied_cheeks(points[lacking]))[:, :2]
        return angles

    def frontal(self, points: np.ndarray, columns: pd.DataFrame) -> np.ndarray:
        """(rows, 68, 2), in any place and size. Without 3-D points, depths are a mean head's."""
        faces = np.empty(points.shape)
        has_depth = np.zeros(len(points), bool)
        if self.points_3d:
            has_depth = np.isfinite(columns[self.angles + self.points_3d].to_numpy()).all(axis=1)
        if has_depth.any():
            solid = columns.loc[has_depth, self.points_3d].to_numpy().reshape(-1, POINTS, 3)
            angles = columns.loc[has_depth, self.angles].to_numpy(copy=True)
            turned_back = solid @ Rotation.from_euler("XYZ", angles).as_matrix()
            faces[has_depth] = turned_back[..., :2]
        faces[~has_depth] = _frontalise(points[~has_depth])
        return faces


def _with_steadied_cheeks(points: np.ndarray) -> np.ndarray:
    """The faces with their cheeks halfway to where the head's other rigid points put them."""
    expected = _CHEEKS_FROM_OTHERS @ points[:, RIGID_POINTS][:, ~_IS_CHEEK]
    steadied = points.copy()
    steadied[:, _CHEEKS] = (points[:, _CHEEKS] + expected) / 2
    return steadied


def _frontalise(points: np.ndarray) -> np.ndarray:
    """The rotation is found with steadied cheeks. The real ones ride along as two more points."""
    depths = load_file(SHIPPED)["depths"]
    extended = np.hstack([_with_steadied_cheeks(points), points[:, _CHEEKS]])
    frontal = frontalise(extended, np.append(depths, depths[_CHEEKS]))
    frontal[:, _CHEEKS] = frontal[:, POINTS:]
    return frontal[:, :POINTS]


def pose_terms(angles: np.ndarray) -> np.ndarray:
    """(rows, 5) from yaw and pitch in degrees: both, their product and their squares."""
    yaw, pitch = angles.T / _TYPICAL_ANGLE
    return np.column_stack([yaw, pitch, yaw * pitch, turn_term(angles)])
