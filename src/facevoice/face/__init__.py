"""Face detection, landmarks, tracks and distance ratios."""
