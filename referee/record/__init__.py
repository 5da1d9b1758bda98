"""The game record, an append-only file of events, and the report on a game."""

from referee.record.lines import encode_card
from referee.record.loading import read_record
from referee.record.model import Record, VideoIdentity
from referee.record.reporting import report, round_report
from referee.record.video import check_video, find_video, identify_video
from referee.record.writer import RecordWriter, check_writable, write_record

#: Its name in the first release.
Video = VideoIdentity

__all__ = [
    "Record",
    "RecordWriter",
    "Video",
    "VideoIdentity",
    "check_video",
    "check_writable",
    "encode_card",
    "find_video",
    "identify_video",
    "read_record",
    "report",
    "round_report",
    "write_record",
]
