"""Read a still picture."""

import io
import math
import warnings
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms

from referee.errors import InputError
from referee.media.files.container import HEIF_SIGNATURE, TEXT, is_picture, read_head
from referee.media.frame import UPRIGHT, Frame, Orientation, fitted

MAX_PIXELS = 260_000_000  # The largest phone photos have 200 million.
MAX_STORED_PIXELS = 13_000_000  # An ordinary 12-megapixel photo is kept whole.
BACKDROP = (180, 180, 180)  # Behind transparency: a grey against which both a white border and dark ink stand out.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "TIFF", "BMP")
REMEDY = "Give a JPEG, PNG, WebP or HEIC picture."
EXIF_ORIENTATION_TAG = 0x0112
EXIF_ORIENTATIONS = {
    2: Orientation(flip_x=True),
    3: Orientation(flip_x=True, flip_y=True),
    4: Orientation(flip_y=True),
    5: Orientation(transpose=True),
    6: Orientation(transpose=True, flip_x=True),
    7: Orientation(transpose=True, flip_x=True, flip_y=True),
    8: Orientation(transpose=True, flip_y=True),
}


def read_picture(path: str | Path) -> Frame:
    """The picture as a viewer would show it: upright, opaque and in sRGB. Raises InputError if it cannot be used."""
    path = Path(path)
    head = read_head(path)
    if not is_picture(path):
        raise InputError(f"{path} is {'a text file, ' if TEXT.match(head) else ''}not a picture. {REMEDY}")
    try:
        # Pillow warns of metadata that it cannot parse, which is of no use to somebody with a photo of a card.
        with warnings.catch_warnings(action="ignore"), _open(path, head) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(
                    f"{path} is too large: {image.width} x {image.height} pixels, and the limit is "
                    f"{MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
                )
            return _decode(image)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is damaged or cut off, and cannot be decoded. Copy it again.") from error


def _open(path: Path, head: bytes) -> Image.Image:
    """Read the header only."""
    formats: tuple[str, ...] = FORMATS
    if HEIF_SIGNATURE.match(head):
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ("HEIF", "AVIF")
    # Pillow's own limit is below a phone's largest photos, and it has no setting for one call.
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        return Image.open(path, formats=formats)
    finally:
        Image.MAX_IMAGE_PIXELS = limit


def _decode(image: Image.Image) -> Frame:
    full_wh, profile = image.size, image.info.get("icc_profile")
    if image.format in ("JPEG", "MPO") and _reduction(image) > 1:  # These can be shrunk while they are decoded.
        image.draft(None, fitted(full_wh, MAX_STORED_PIXELS // 4))
    image.load()  # Loading turns a TIFF upright and removes its tag, so the tag is read afterwards.
    orientation = EXIF_ORIENTATIONS.get(image.getexif().get(EXIF_ORIENTATION_TAG, 1), UPRIGHT)
    image = _eight_bit(image)
    if (reduction := _reduction(image)) > 1:
        image = image.reduce(reduction)
    alpha = image.getchannel("A") if image.mode == "RGBA" else None
    image = _srgb(image, profile)
    if alpha:
        image.paste(BACKDROP, mask=alpha.point(lambda opacity: 255 - opacity))
    bgr = cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)
    return Frame([bgr], orientation.swap(full_wh), orientation=orientation)


def _reduction(image: Image.Image) -> int:
    return math.ceil(math.sqrt(image.width * image.height / MAX_STORED_PIXELS))


def _eight_bit(image: Image.Image) -> Image.Image:
    """The picture in one of the modes L, RGB, RGBA and CMYK."""
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to white.
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """The picture in mode RGB, through its colour profile if it has a usable one."""
    if profile:
        with suppress(OSError, ImageCms.PyCMSError):  # Viewers also treat a broken profile as sRGB.
            source, target = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
            if not ImageCms.getProfileDescription(source).startswith("sRGB"):
                return ImageCms.buildTransform(source, target, image.mode, "RGB").apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")
