"""Copies of videos: stored frames propose, and the motion in the originals decides."""
