"""What every job needs of an index: from folders, filters and example pictures to stored rows, and back to facts."""
