"""The game record, an append-only file of events, and the report on a game."""

from referee.record.model import Record, VideoIdentity
from referee.record.reader import read_record
from referee.record.reporting import report, round_report
from referee.record.serialisation import encode_card
from referee.record.video import check_video, find_video, identify_video
from referee.record.writer import RecordWriter, check_writable, write_record

__all__ = [
    "Record",
    "RecordWriter",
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
