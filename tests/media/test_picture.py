import struct
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps

from referee.errors import InputError
from referee.media import is_picture, read_picture
from referee.media.files import picture
from tests.media.clips import PATCHES, SIZE, chart, patches_of, write_clip

CHART = Image.fromarray(chart()[..., ::-1])
pillow_heif.register_heif_opener()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "named like a video.mp4"


@pytest.mark.parametrize(
    ("kind", "mode"),
    [(kind, "RGB") for kind in ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF")]
    + [("JPEG", "CMYK"), ("PNG", "P"), ("PNG", "RGBA")],
)
def test_formats_are_known_by_content(path, kind, mode):
    (CHART.quantize() if mode == "P" else CHART.convert(mode)).save(path, kind, quality=95)
    assert is_picture(path)
    assert patches_of(read_picture(path).picture()) == pytest.approx(PATCHES, abs=5)


@pytest.mark.parametrize(
    ("image", "options", "grey"),
    [
        (Image.new("L", SIZE, 90), {}, 90),
        (Image.new("1", SIZE, 1), {}, 255),
        (Image.new("I;16", SIZE, 90 * 257), {}, 90),
        (Image.new("RGBA", SIZE, (255, 0, 0, 0)), {}, 180),
        (Image.new("RGBA", SIZE, (0, 0, 0, 128)), {}, 90),
        (Image.new("LA", SIZE, (0, 0)), {}, 180),
        (Image.new("P", SIZE, (255, 0, 0)), {"transparency": 0}, 180),
        (Image.new("RGB", SIZE, (255, 0, 0)), {"transparency": (255, 0, 0)}, 180),
        (Image.new("L", SIZE, 90), {"icc_profile": b"broken"}, 90),
    ],
)
def test_grey_and_transparency(path, image, options, grey):
    image.save(path, "PNG", **options)
    assert np.array_equal(read_picture(path).picture(), np.full((64, 96, 3), grey))


@pytest.mark.parametrize(
    ("kind", "tag"), [("JPEG", tag) for tag in range(1, 9)] + [(kind, 6) for kind in ("HEIF", "WEBP", "AVIF", "TIFF")]
)
def test_exif_orientation(path, kind, tag):
    tagged = CHART.copy()
    tagged.getexif()[0x0112] = tag
    tagged.save(path, kind, exif=tagged.getexif().tobytes(), quality=95)
    expected = np.asarray(ImageOps.exif_transpose(tagged))[..., ::-1]
    upright = read_picture(path).picture()
    assert upright.shape == expected.shape
    assert np.abs(upright.astype(int) - expected).mean() < 5


def test_a_colour_profile_is_applied(path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    CHART.save(path, "PNG", icc_profile=swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be")))
    assert patches_of(read_picture(path).picture()) == pytest.approx(PATCHES[..., ::-1], abs=2)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_large_pictures_are_stored_shrunk_with_their_coordinates(path, monkeypatch, kind):
    monkeypatch.setattr(picture, "MAX_STORED_PIXELS", 20_000)
    Image.fromarray(chart((801, 603))[..., ::-1]).save(path, kind, quality=95)
    frame = read_picture(path)
    assert frame.size_wh == (801, 603)
    assert 5_000 <= frame.planes[0].size / 3 <= 20_000
    assert patches_of(frame.crop((560, 260, 640, 340), (80, 80)), 2, 2) == pytest.approx(PATCHES[:, 2:], abs=5)


def cut_off(path, kind):
    CHART.save(path, kind)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])


def huge(path):
    CHART.save(path, "PNG")
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", 30_000, 20_000) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@pytest.mark.parametrize(
    ("make", "looks_like_one", "message"),
    [
        (lambda path: None, False, "does not exist"),
        (Path.touch, False, "is empty"),
        (Path.mkdir, False, "is a folder"),
        (lambda path: path.write_text("BMW and other notes"), False, "is a text file"),
        (lambda path: write_clip(path, 1), False, "is not a picture"),
        *[
            (lambda path, k=kind: cut_off(path, k), True, "damaged or cut off")
            for kind in ("JPEG", "PNG", "WEBP", "HEIF")
        ],
        (huge, True, "too large: 30000 x 20000"),
    ],
)
def test_unusable_files_are_refused_with_the_cause(path, make, looks_like_one, message):
    make(path)
    assert is_picture(path) == looks_like_one
    with pytest.raises(InputError, match=message):
        read_picture(path)
