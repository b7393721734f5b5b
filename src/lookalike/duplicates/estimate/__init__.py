"""What the index alone can tell of two pictures. It proposes, and it answers when an original is out of reach."""
