"""Step 1: which contents may belong together, as far as the index tells. It only proposes."""
