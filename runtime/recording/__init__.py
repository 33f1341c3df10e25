"""The robot's record of what it perceived, was told and did. See docs/recording.md."""
