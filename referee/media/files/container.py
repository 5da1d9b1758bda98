"""Open a local video file with PyAV, or say why it cannot be used."""

import math
import re
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition, Stream

from referee.errors import InputError
from referee.media.audio import MUTE, samples_of
from referee.media.files.file_types import MP4_SIGNATURE, is_picture, is_text, read_head

# Formats that hold their own data. Playlists (HLS, DASH, concat, SDP) name other files and hosts, so they are left out.
VIDEO_FORMATS = "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,nut,ivf,yuv4mpegpipe,h264,hevc,m4v,mpegvideo"
SOUND_FORMATS = "wav,w64,mp3,aac,ac3,flac,aiff,caf,amr"
LOCAL_ONLY = {"protocol_whitelist": "file", "format_whitelist": f"{VIDEO_FORMATS},{SOUND_FORMATS}"}
#: A track that begins to sound this much later than another is not taken for silent.
FADE_IN_SECONDS = 10.0
#: Apple's tag outlives trimming and sharing, which set the other one anew.
DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
#: A camera whose clock was never set states 1904, 1970 or 2000. This is in 2001, as a Unix time.
EARLIEST_DATE = 1e9
#: One in another time zone is up to this far ahead.
DAY_SECONDS = 86400
REMEDY = "Give a recording of the game, such as an MP4, MOV, MKV, WebM or AVI file."


def open_container(path: Path) -> InputContainer:
    """Open a video or sound file. Whatever its name or content, no other file or address is opened."""
    head = read_head(path)
    if is_picture(path):
        raise InputError(f"{path} is a still picture, not a video. {REMEDY}")
    try:
        return av.open(f"file:{path.absolute()}", container_options=LOCAL_ONLY, metadata_errors="replace")
    except av.FFmpegError:
        if MP4_SIGNATURE.match(head):
            raise InputError(
                f"{path} is incomplete: it was cut off before its index, and cannot be played without it. "
                "Copy it from the camera again, or repair it with a tool such as untrunc."
            ) from None
        cause = "a text file, not a video" if is_text(head) else "not a video, or is too damaged to open"
        raise InputError(f"{path} is {cause}. {REMEDY}") from None


def filmed_at(path: Path) -> float:
    """The Unix time that the video states, or else that of the file's last change, which may be a copy's."""
    with open_container(path) as container:
        for tag in DATE_TAGS:
            with suppress(KeyError, OSError, OverflowError, ValueError):
                stated = datetime.fromisoformat(container.metadata[tag]).timestamp()
                if EARLIEST_DATE < stated < time.time() + DAY_SECONDS:
                    return stated
    return path.stat().st_mtime


def ends_in_a_fragment(path: Path) -> bool:
    """Whether it is a fragmented MP4 that was cut off. FFmpeg takes what is left for the whole."""
    if not MP4_SIGNATURE.match(read_head(path)):
        return False
    size, position, kinds = path.stat().st_size, 0, list[bytes]()
    with path.open("rb") as file:
        while position < size:
            file.seek(position)
            box = file.read(16)
            length = int.from_bytes(box[8:] if box[:4] == b"\0\0\0\1" else box[:4])
            kinds.append(box[4:8])
            if len(box) >= 8 and length < 8:  # It runs to the end, or is no box.
                return False
            position += max(length, 8)
    return b"moof" in kinds and (position > size or kinds[-1] == b"moof")


def picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    """The largest moving picture in the file, which is neither cover art nor a preview."""
    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams and container.streams.audio:
        raise InputError(f"{path} holds only sound, no video. {REMEDY}")
    if not streams:
        raise InputError(f"{path} holds no video, or is cut off before it starts. Copy it from the camera again.")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise InputError(f"{path} uses a video codec that cannot be decoded. Convert it to H.264 in an MP4 file.")
    return max(streams, key=lambda stream: stream.width * stream.height)


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    """The first sound track that can be decoded and is not silent. If all are silent, the first of them."""
    streams = {stream.index: stream for stream in container.streams.audio if stream.codec_context is not None}
    sounding = _sounding(container.name, list(streams)) if len(streams) > 1 else set()
    return streams[min(sounding or streams)] if streams else None


def _sounding(name: str, indices: list[int]) -> set[int]:
    """The tracks that sound about as soon as any does."""
    found: set[int] = set()
    until = math.inf
    with suppress(av.FFmpegError), av.open(name, container_options=LOCAL_ONLY, metadata_errors="replace") as container:
        for packet in container.demux([container.streams[index] for index in indices]):
            with suppress(av.FFmpegError, ValueError):
                for frame in (frame for frame in packet.decode() if isinstance(frame, av.AudioFrame)):
                    if indices[0] in found or (frame.time or 0) > until:
                        return found
                    if np.ptp(samples_of(frame)) > MUTE:
                        found.add(packet.stream.index)
                        until = min(until, (frame.time or 0) + FADE_IN_SECONDS)
    return found


def stated_seconds(stream: Stream) -> float | None:
    """How long the header says that one track lasts."""
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    match = re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d\.\d+)", stream.metadata.get("DURATION", ""))  # Matroska's way.
    return int(match[1]) * 3600 + int(match[2]) * 60 + float(match[3]) if match else None


def promised_seconds(container: InputContainer, stream: av.VideoStream, origin: float) -> float | None:
    """How long the header says that the video lasts after its first frame, whose timestamp is `origin` seconds."""
    if container.format.name == "avi" and stream.frames and stream.time_base:
        return float(stream.frames * stream.time_base)  # FFmpeg shortens the duration of a cut AVI, but not this.
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if not container.duration:
        return None
    seconds = container.duration / av.time_base
    return seconds - origin if seconds > origin else seconds  # Matroska usually states the end, not the length.
