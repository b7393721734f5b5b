"""The SQLite catalogue, which is the only truth, and the files derived from it for speed."""
