"""Compose output frames in Y'CbCr, since converting to BGR and back would cost more than encoding them."""

from functools import lru_cache

import cv2
import numpy as np

from referee.media.colour import LUMA_WEIGHTS, TO_BT709, ColourSpace, bgr_to_yuv
from referee.media.frame import Frame, Size, resample

Box = tuple[int, int, int, int]
MATRIX_601, MATRIX_709 = 6, 1  # The ITU-T H.273 code points of the matrices that every player supports.
RARE_MATRICES = LUMA_WEIGHTS.keys() - {MATRIX_709}
# The scale and offset that take each plane from full range to the limited range that players expect.
TO_LIMITED = ((219 / 255, 16), (224 / 255, 128 * 31 / 255), (224 / 255, 128 * 31 / 255))
LUMA_STEP_BITS = 1  # Tone mapping changes slowly with luma, so its table has every other code.
BAND_ROWS = 64  # Tone mapping works in bands, since allocating whole pictures costs more than the arithmetic.


class Sticker:
    """An (h, w, 4) uint8 BGRA overlay. It caches its conversion, so reuse it from frame to frame."""

    def __init__(self, bgra: np.ndarray) -> None:
        self.bgra = _with_even_sides(bgra)
        self.size_wh = self.bgra.shape[1], self.bgra.shape[0]
        self._layers: dict[int, list[tuple[np.ndarray, np.ndarray | None]]] = {}

    def layers(self, matrix: int) -> list[tuple[np.ndarray, np.ndarray | None]]:
        """For each plane, the premultiplied colour and the transparency (None if it is opaque)."""
        if matrix not in self._layers:
            planes, alpha = to_planes(self.bgra[..., :3], matrix), self.bgra[..., 3].copy()
            half = _halved(alpha)
            self._layers[matrix] = [
                (plane, None) if alpha.min() == 255 else (cv2.multiply(plane, cover, scale=1 / 255), 255 - cover)
                for plane, cover in zip(planes, (alpha, half, half), strict=True)
            ]
        return self._layers[matrix]


class Canvas:
    """A picture in planar 4:2:0 and limited range, whose `matrix` is that of the frame last shown. Sides are even."""

    def __init__(self, size_wh: Size) -> None:
        self.size_wh = width, height = even(size_wh[0]), even(size_wh[1])
        self.matrix = MATRIX_601
        self.yuv = np.full((height * 3 // 2, width), 128, np.uint8)
        self._planes = [self.yuv[:height], *self.yuv[height:].reshape(2, height // 2, width // 2)]

    def fill(self, bgr: np.ndarray) -> None:
        """Draw an (h, w, 3) uint8 picture at the top left. An odd side grows by one repeated row or column."""
        self.matrix = MATRIX_601
        self._put(to_planes(_with_even_sides(bgr), self.matrix))

    def show(self, frame: Frame, box: Box, size_wh: Size) -> None:
        """Draw a box from inside the frame at the top left, resized to `size_wh`, whose sides must be even."""
        space, orientation = frame.colour_space, frame.orientation
        if space is None:
            self.fill(frame.crop(box, size_wh))
            return
        tone_mapped = space.is_hdr or space.primaries in TO_BT709 or space.matrix in RARE_MATRICES
        self.matrix = MATRIX_709 if tone_mapped or space.matrix == MATRIX_709 else MATRIX_601
        part = orientation.stored(*np.divide(box, frame.size_wh * 2))
        width, height = orientation.swap(size_wh)
        planes = []
        for plane, step, (scale, offset) in zip(frame.planes, (1, 2, 2), TO_LIMITED, strict=True):
            size, stored_wh = (width // step, height // step), plane.shape[::-1]
            if size != stored_wh or box != (0, 0, *frame.size_wh):
                plane = resample(plane, part, size)
            if space.full_range and not tone_mapped:
                plane = cv2.convertScaleAbs(plane, alpha=scale, beta=offset)
            planes.append(orientation.upright(plane))
        self._put(planes)
        for top in range(0, size_wh[1], BAND_ROWS) if tone_mapped else ():
            self._tone_map(space, top, min(top + BAND_ROWS, size_wh[1]), size_wh[0])

    def stick(self, sticker: Sticker, left: int, top: int, bottom: int | None = None) -> None:
        """Blend a sticker in at the nearest even position, clipped to the picture and to the rows above `bottom`."""
        x, y, (width, height) = left // 2, top // 2, sticker.size_wh
        x0, y0 = max(x, 0), max(y, 0)
        x1, y1 = min(x + width // 2, self.size_wh[0] // 2), min(y + height // 2, (bottom or self.size_wh[1]) // 2)
        if x1 <= x0 or y1 <= y0:
            return
        for plane, step, (colour, transparency) in zip(
            self._planes, (2, 1, 1), sticker.layers(self.matrix), strict=True
        ):
            below = plane[y0 * step : y1 * step, x0 * step : x1 * step]
            part = np.s_[(y0 - y) * step : (y1 - y) * step, (x0 - x) * step : (x1 - x) * step]
            if transparency is None:
                below[:] = colour[part]
            else:
                cv2.add(cv2.multiply(below, transparency[part], scale=1 / 255), colour[part], dst=below)

    def _tone_map(self, space: ColourSpace, top: int, bottom: int, width: int) -> None:
        """Tone-map a band of rows to BT.709 in place, several times faster than by way of BGR.

        Luma goes through the curve for greys. Its correction for colour is looked up at chroma resolution.
        """
        curve, table = _tone_tables(space)
        luma, cb, cr = (
            plane[top // step : bottom // step, : width // step]
            for plane, step in zip(self._planes, (1, 2, 2), strict=True)
        )
        codes = cv2.merge([cr, cb, _halved(luma) >> LUMA_STEP_BITS, np.zeros_like(cb)]).view("<u4")
        added, cb[:], cr[:], _ = cv2.split(table.take(codes).view(np.uint8))
        cv2.addWeighted(cv2.LUT(luma, curve), 1, cv2.resize(added, luma.shape[::-1]), 1, -128, dst=luma)

    def _put(self, planes: list[np.ndarray]) -> None:
        for own, plane in zip(self._planes, planes, strict=True):
            own[: plane.shape[0], : plane.shape[1]] = plane


def even(length: float) -> int:
    """The length rounded to a whole number, and then up to an even one, as 4:2:0 needs."""
    return max(round(length) + round(length) % 2, 2)


def to_planes(bgr: np.ndarray, matrix: int) -> list[np.ndarray]:
    """(h, w, 3) BGR with even sides as the three planes of 4:2:0."""
    to_yuv = bgr_to_yuv(matrix)
    # Chroma is the mean of four pixels. Sampling one of them, as OpenCV does, makes thin lines ragged.
    return [cv2.transform(bgr, to_yuv[:1]), *cv2.split(cv2.transform(_halved(bgr), to_yuv))[1:]]


@lru_cache(maxsize=1)
def _tone_tables(space: ColourSpace) -> tuple[np.ndarray, np.ndarray]:
    """The (256,) uint8 curve for greys, and for each Y'CbCr a uint32 whose bytes are 128 + added luma, Cb and Cr."""
    scale, offset = TO_LIMITED[0]
    curve, step = np.rint(space.greys * scale + offset).astype(np.uint8), 1 << LUMA_STEP_BITS
    cb, cr = np.indices((256, 256), np.uint8)
    table = np.zeros((256 // step, 256, 256, 4), np.uint8)
    for entries, code in zip(table, range(step // 2, 256, step), strict=True):
        to_entries = bgr_to_yuv(MATRIX_709).copy()
        to_entries[0, 3] += 128 - int(curve[code])
        entries[..., :3] = cv2.transform(space.to_bgr(cv2.merge([np.full_like(cb, code), cb, cr])), to_entries)
    return curve, table.view(np.uint32).ravel()


def _halved(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2), interpolation=cv2.INTER_AREA)


def _with_even_sides(picture: np.ndarray) -> np.ndarray:
    return cv2.copyMakeBorder(picture, 0, picture.shape[0] % 2, 0, picture.shape[1] % 2, cv2.BORDER_REPLICATE)
