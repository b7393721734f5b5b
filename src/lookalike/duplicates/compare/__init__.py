"""Step 2: one `Verdict` for a pair of contents, from their originals."""
