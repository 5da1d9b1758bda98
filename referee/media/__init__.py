"""Read timestamped frames and sound, and write video. Nothing here knows the game."""

from referee.media import libraries  # noqa: F401  # It must load OpenCV and PyAV before any other module does.
from referee.media.audio import Block
from referee.media.files.container import is_picture
from referee.media.files.picture import read_picture
from referee.media.files.video import Video
from referee.media.files.writer import Sound, VideoWriter
from referee.media.frame import Frame
from referee.media.timing import Cut, format_time

__all__ = ["Block", "Cut", "Frame", "Sound", "Video", "VideoWriter", "format_time", "is_picture", "read_picture"]
