"""Convert a video's Y'CbCr to BGR, tone-mapping HDR and wide primaries to BT.709."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np

# The numbers below are the code points of ITU-T H.273, which FFmpeg uses too.
PQ, HLG = 16, 18
# Red and blue weights of luma. An untagged video is BT.601, as it is to FFmpeg, which writes most of them.
BT601 = (0.299, 0.114)
LUMA_WEIGHTS = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
# Linear RGB in wide primaries (BT.2020, Display P3) to linear RGB in BT.709.
TO_BT709 = {
    9: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),
    12: ((1.2249, -0.2249, 0.0), (-0.0421, 1.0421, 0.0), (-0.0196, -0.0786, 1.0983)),
}
REFERENCE_WHITE_NITS = 203.0  # Where BT.2408 puts white paper in HDR.
BRIGHTEST_WHITE_NITS = 1000.0  # Anything brighter is a lamp or a window.
WHITE_PERCENTILE = 99.5  # Brighter pixels are specular highlights, and may clip.
HLG_PEAK_NITS = 1000.0  # The nominal display of BT.2100, whose system gamma is 1.2.
HLG_LUMINANCE_BGR = np.array([[0.0593, 0.6780, 0.2627]])
SCREEN_GAMMA = 2.4  # BT.1886.

_SIGNAL = np.linspace(0, 1, 256)
# Linear light is quantised as its square root, which is fast and keeps precision in the shadows.
_ROOT_TO_SIGNAL = np.rint(255 * _SIGNAL ** (2 / SCREEN_GAMMA)).astype(np.uint8)


@cache
def bgr_to_yuv(matrix: int, full_range: bool = False) -> np.ndarray:
    """(3, 4) affine map from B'G'R' codes to Y'CbCr codes."""
    red, blue = LUMA_WEIGHTS.get(matrix, BT601)
    luma = np.array([blue, 1 - red - blue, red])
    cb, cr = ([1, 0, 0] - luma) / (2 - 2 * blue), ([0, 0, 1] - luma) / (2 - 2 * red)
    black, luma_span, chroma_span = (0, 255, 255) if full_range else (16, 219, 224)
    return np.column_stack([np.array([luma * luma_span, cb * chroma_span, cr * chroma_span]) / 255, [black, 128, 128]])


@dataclass(frozen=True)
class ColourSpace:
    """The colour space of a video's 8-bit planes."""

    matrix: int
    full_range: bool
    transfer: int
    primaries: int
    white_nits: float = REFERENCE_WHITE_NITS

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG)

    def to_bgr(self, yuv: np.ndarray) -> np.ndarray:
        """(h, w, 3) uint8 Y'CbCr to (h, w, 3) uint8 BGR."""
        signal = cv2.transform(yuv, self._to_signal)
        if not self.is_hdr and self.primaries not in TO_BT709:
            return signal
        light = self._linear_light(signal)
        # Highlights are scaled down, not clipped channel by channel, so that they keep their hue.
        peak = np.maximum(_brightest_channel(light), 1)
        root = cv2.sqrt(cv2.divide(light, cv2.merge([peak] * 3)))
        return cv2.LUT(cv2.convertScaleAbs(root, alpha=255), _ROOT_TO_SIGNAL)

    def exposed_for(self, yuv: np.ndarray) -> "ColourSpace":
        """A copy with the white level of an (h, w, 3) sample, since phones expose HDR above the reference white."""
        light = self._linear_light(cv2.transform(yuv, self._to_signal))
        white = float(np.percentile(_brightest_channel(light), WHITE_PERCENTILE))
        return replace(self, white_nits=min(self.white_nits * max(white, 1.0), BRIGHTEST_WHITE_NITS))

    @cached_property
    def greys(self) -> np.ndarray:
        """(256,) uint8: the grey level of each luma code."""
        ramp = np.full((1, 256, 3), 128, np.uint8)
        ramp[0, :, 0] = np.arange(256)
        return self.to_bgr(ramp)[0, :, 1].copy()

    @cached_property
    def _to_signal(self) -> np.ndarray:
        """(3, 4) affine map from Y'CbCr codes to B'G'R' codes."""
        return np.linalg.inv(np.vstack([bgr_to_yuv(self.matrix, self.full_range), [0, 0, 0, 1]]))[:3]

    @cached_property
    def _to_linear(self) -> np.ndarray:
        """(256,) float32: the linear light of each signal code, where 1 is white."""
        if self.transfer == PQ:
            power = _SIGNAL ** (1 / 78.84375)
            nits = 10000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
            return (nits / self.white_nits).astype(np.float32)
        if self.transfer == HLG:
            upper = (np.exp((_SIGNAL - 0.55991073) / 0.17883277) + 0.28466892) / 12
            scene = np.where(_SIGNAL <= 0.5, _SIGNAL**2 / 3, upper)
            return (scene * (HLG_PEAK_NITS / self.white_nits) ** (1 / 1.2)).astype(np.float32)
        return (_SIGNAL**SCREEN_GAMMA).astype(np.float32)

    def _linear_light(self, signal: np.ndarray) -> np.ndarray:
        """(h, w, 3) uint8 B'G'R' to (h, w, 3) float32 linear BGR in BT.709 primaries, where 1 is white."""
        light = cv2.LUT(signal, self._to_linear)
        if self.transfer == HLG:
            gain = cv2.pow(cv2.transform(light, HLG_LUMINANCE_BGR), 0.2)
            light = cv2.multiply(light, cv2.merge([gain] * 3))
        if self.primaries in TO_BT709:
            light = cv2.transform(light, np.flip(TO_BT709[self.primaries]).copy())
        return np.maximum(light, 0, out=light)


def _brightest_channel(bgr: np.ndarray) -> np.ndarray:
    blue, green, red = cv2.split(bgr)
    return cv2.max(cv2.max(blue, green), red)
