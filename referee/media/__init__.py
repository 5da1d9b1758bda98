"""Timestamped frames in, video out. Knows no game."""

from referee.media.files import is_picture
from referee.media.frame import Frame
from referee.media.picture import read_picture
from referee.media.video import Video
from referee.media.writer import VideoWriter

__all__ = ["Frame", "Video", "VideoWriter", "is_picture", "read_picture"]
