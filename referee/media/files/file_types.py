"""What a file is, judged by its first bytes and never by its name."""

import re
import stat
from pathlib import Path

from referee.errors import InputError, remedy

HEAD_BYTES = 512  # Holds every signature below, and enough text to know it for text.
HEIF_SIGNATURE = re.compile(rb"....ftyp(heic|heix|heim|heis|hevc|mif1|msf1)", re.DOTALL)
# JPEG, PNG, WebP, AVIF, GIF, TIFF in both byte orders, and BMP.
PICTURE_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|....ftypavif|GIF8[79]a|II\*\0|MM\0\*|BM....\0\0\0\0", re.DOTALL
)
MP4_SIGNATURE = re.compile(rb"....(ftyp|mdat|wide)", re.DOTALL)
CONTROL_BYTE = re.compile(rb"[\0-\x08\x0e-\x1a]")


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
    """Whether the file holds a still picture. A file that cannot be read does not."""
    try:
        head = read_head(Path(path))
    except InputError:
        return False
    return bool(PICTURE_SIGNATURE.match(head) or HEIF_SIGNATURE.match(head))


def is_text(head: bytes) -> bool:
    return not CONTROL_BYTE.search(head)
