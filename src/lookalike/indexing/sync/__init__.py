"""Bringing the entries into line with the disk: targets, scan, plan, record. No picture is decoded here."""
