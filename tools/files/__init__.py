"""Files that users export, edit and import."""
