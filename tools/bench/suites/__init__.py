"""The cases, in a module for each subject. Its `cases` gets an empty folder."""
