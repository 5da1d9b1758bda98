"""Open a local media file, or explain why it cannot be used. A file's type is known by its content, not its name."""

import re
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

from referee.errors import InputError, remedy

HEAD_BYTES = 512  # Holds every signature below, and enough to recognise text.
HEIF_SIGNATURE = re.compile(rb"....ftyp(heic|heix|heim|heis|hevc|mif1|msf1)", re.DOTALL)
# JPEG, PNG, WebP, AVIF, GIF, TIFF in both byte orders, and BMP.
PICTURE_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|....ftypavif|GIF8[79]a|II\*\0|MM\0\*|BM....\0\0\0\0", re.DOTALL
)
MP4_SIGNATURE = re.compile(rb"....(ftyp|mdat|wide)", re.DOTALL)
TEXT = re.compile(rb"[^\0-\x08\x0e-\x1a]*\Z")
# Only self-contained formats. Playlists (HLS, DASH, concat, SDP) name other files and hosts, so they are left out.
VIDEO_FORMATS = "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,nut,ivf,yuv4mpegpipe,h264,hevc,m4v,mpegvideo"
SOUND_FORMATS = "wav,w64,mp3,aac,ac3,flac,aiff,caf,amr"
LOCAL_ONLY = {"protocol_whitelist": "file", "format_whitelist": f"{VIDEO_FORMATS},{SOUND_FORMATS}"}
# Apple's tag comes first, since it survives trimming and sharing, which reset the other.
DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
EARLIEST_DATE = 1e9  # A Unix time in 2001. A camera whose clock was never set states 1904, 1970 or 2000.
MAX_TIME_ZONE_ERROR_S = 86400
MAX_SHORTFALL_S = 0.5  # The duration in the header of a complete file is out by a few frames at most.
REMEDY = "Give a recording of the game, such as an MP4, MOV, MKV, WebM or AVI file."


def read_head(path: Path) -> bytes:
    """The first bytes of a file, or an InputError that says why there are none."""
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise InputError(f"{path} is a folder, not a file. Name one of the files in it.")
        if not stat.S_ISREG(mode):
            raise InputError(f"{path} is a pipe or a device, not a file. Save it to a file first.")
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        if re.match(r"\w{3,}:/", str(path)):
            raise InputError(f"{path} is an address, and only local files are read. Download it first.") from None
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). {remedy(error)}") from None
    if not head:
        raise InputError(f"{path} is empty (0 bytes). Copy it from the camera again.")
    return head


def is_picture(path: str | Path) -> bool:
    """Whether the file holds a still picture. False if it cannot be read."""
    try:
        head = read_head(Path(path))
    except InputError:
        return False
    return bool(PICTURE_SIGNATURE.match(head) or HEIF_SIGNATURE.match(head))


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
        cause = "a text file, not a video" if TEXT.match(head) else "not a video, or is too damaged to open"
        raise InputError(f"{path} is {cause}. {REMEDY}") from None


def filmed_at(path: Path) -> float:
    """The Unix time in the video's metadata, or else the file's modification time."""
    with open_container(path) as container:
        for tag in DATE_TAGS:
            with suppress(KeyError, OSError, OverflowError, ValueError):
                stated = datetime.fromisoformat(container.metadata[tag]).timestamp()
                if EARLIEST_DATE < stated < time.time() + MAX_TIME_ZONE_ERROR_S:
                    return stated
    return path.stat().st_mtime


def missing_fragments(path: Path, duration: float) -> str | None:
    """What is missing if this is a truncated fragmented MP4, which FFmpeg takes for a whole file of that `duration`."""
    if not MP4_SIGNATURE.match(read_head(path)):
        return None
    with path.open("rb") as file:
        size = path.stat().st_size
        boxes = list(_mp4_boxes(file, size))
        spans = {kind: (start, end) for kind, start, end in boxes}
        if not spans.keys() >= {b"moov", b"moof"} or b"mfra" in spans:  # The index `mfra` follows the last fragment.
            return None
        if boxes[-1][0] == b"moof" or boxes[-1][2] > size:
            return "its last fragment is incomplete"
        start, end = spans[b"moov"]
        header = file.read(end - file.seek(start))
    # It ends between two fragments. FFmpeg always writes `mfra`, except for streaming, where it writes `sidx`.
    unfinished = b"Lavf" in header and b"sidx" not in spans
    # Other programs may state the full length in `mehd`, in ticks of the time scale in `mvhd`.
    scale = re.search(rb"mvhd(?:\0.{11}|\x01.{19})(.{4})", header, re.DOTALL)
    ticks = re.search(rb"mehd(?:\0...(.{4})|\x01...(.{8}))", header, re.DOTALL)
    if scale and ticks:
        unfinished |= int.from_bytes(ticks[1] or ticks[2]) > (duration + MAX_SHORTFALL_S) * int.from_bytes(scale[1])
    return "its end is missing" if unfinished else None


def _mp4_boxes(file: BinaryIO, size: int) -> Iterator[tuple[bytes, int, int]]:
    """The type, start and stated end of each top-level box."""
    start = 0
    while start < size:
        file.seek(start)
        head = file.read(16)
        length = int.from_bytes(head[8:] if head[:4] == b"\0\0\0\1" else head[:4])
        if len(head) >= 8 and length < 8:  # It runs to the end of the file, or is not a box.
            length = size - start
        yield head[4:8], start, (start := start + max(length, 8))
