"""How far a face is turned or tipped, from its 2-D landmarks alone."""

import numpy as np

# Points that talking leaves still, with their mean (x, y, depth) over the GRID speakers, in units
# of the distance between the outer eye corners.
_HEAD = {
    0: (-0.78, 0.09, 0.80),
    16: (0.78, 0.09, 0.80),
    2: (-0.76, 0.44, 0.88),
    14: (0.76, 0.44, 0.88),
    27: (0.0, 0.0, 0.0),
    30: (0.0, 0.45, -0.24),
    33: (0.0, 0.60, -0.03),
    36: (-0.50, 0.05, 0.25),
    45: (0.50, 0.05, 0.25),
    39: (-0.20, 0.06, 0.19),
    42: (0.20, 0.06, 0.19),
}
_MODEL = np.array(list(_HEAD.values()))
_FIT = np.linalg.pinv(_MODEL - _MODEL.mean(axis=0))


def yaw_and_pitch(landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Degrees for each of (n, 68, 2) faces. Place, size and tilt in the picture don't matter."""
    camera = _FIT @ landmarks[:, list(_HEAD)].astype(np.float64)
    # The one direction in the head that the picture does not show is the line of sight.
    x, y, depth = np.cross(camera[..., 0], camera[..., 1]).T
    return np.degrees(np.arctan2(x, np.abs(depth))), np.degrees(np.arctan2(y, np.abs(depth)))
