"""Keypoints, their inverted file, geometric verification, and comparing aligned pixels."""
