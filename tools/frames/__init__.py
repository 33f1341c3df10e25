"""Camera frames on the laptop: reading pictures, showing what vision finds in them, and teaching colours."""
