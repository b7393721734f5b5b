"""Data sets as people keep them. Each format has one small class that reads it into records, and writes it again."""
