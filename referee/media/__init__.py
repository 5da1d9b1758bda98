"""Timestamped frames and sound in, video out. Knows no game."""

from referee.media import libraries as native  # noqa: F401
from referee.media.audio import Block
from referee.media.cuts import Cut
from referee.media.files.audio_writer import Sound
from referee.media.files.file_types import is_picture
from referee.media.files.game_video import Video
from referee.media.files.picture import read_picture
from referee.media.files.video_writer import VideoWriter
from referee.media.frame import Frame
from referee.media.timing import minutes

__all__ = ["Block", "Cut", "Frame", "Sound", "Video", "VideoWriter", "is_picture", "minutes", "read_picture"]
