"""Measuring how well methods retrieve, on a folder of class folders."""
