"""Step 3: from verdicts on pairs to groups, each behind its best copy."""
