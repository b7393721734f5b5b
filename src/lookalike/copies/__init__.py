"""Telling whether two pictures share their pixels: keypoints, their codes, and the checks on a pair."""
