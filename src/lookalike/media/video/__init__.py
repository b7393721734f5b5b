"""Reading a video, and choosing the frames that go into the index."""
