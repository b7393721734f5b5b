"""Files as the file system keeps them: walking folders, telling volumes apart, reading, moving and copying."""
