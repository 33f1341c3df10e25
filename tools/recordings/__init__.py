"""Recordings on the laptop: fetch, scrub, replay and export them. See docs/recording.md."""

from touchline.tools.recordings.bridge import ReplayBridge
from touchline.tools.recordings.fetching import fetch
from touchline.tools.recordings.recording import Moment, Recording
from touchline.tools.recordings.replay import Replay
from touchline.tools.recordings.situations import Situation, situations
from touchline.tools.recordings.verdict import ReplayVerdict, verify
from touchline.tools.recordings.what_if import with_bundle, with_corrections

__all__ = [
    "Moment",
    "Recording",
    "Replay",
    "ReplayBridge",
    "ReplayVerdict",
    "Situation",
    "fetch",
    "situations",
    "verify",
    "with_bundle",
    "with_corrections",
]
