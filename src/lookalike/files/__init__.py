"""Files as the file system keeps them: their companions and attributes, and moving and copying them safely."""
