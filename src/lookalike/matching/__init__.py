"""Keypoints, their inverted file, geometric verification, and comparing aligned pixels."""

KEYPOINTS_VERSION = 1
"""Covers all that `keypoints.extract` stores. It stands here so that opening an index imports no kernel."""
DEFAULT_POINTS, MOST_POINTS = 384, 4000
"""For each stored picture."""
