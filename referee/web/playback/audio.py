"""A video's sound in stretches and a round's in one piece, as WAV. A shout can only be reviewed by ear."""

import io
import wave
from collections.abc import Sequence
from http import HTTPStatus

import numpy as np

from referee.media import Block, Video
from referee.media.audio import unbroken
from referee.web.routing import Reply

#: Longer than most rounds, so that the join between two stretches is seldom heard.
STRETCH_S = 20
#: Enough for speech.
RATE = 24_000
#: A round is turned up to this share of full scale, since a microphone across the table is faint.
PEAK = 0.9
#: A round with next to no sound is turned up only so far.
MOST_GAIN = 20.0


def stretch(video: Video, number: int) -> bytes:
    """Mono sound from `number * STRETCH_S` seconds on, with silence wherever the file has none."""
    start, end = number * STRETCH_S, (number + 1) * STRETCH_S
    return _wav(np.concatenate([*unbroken(video.sound(start, end), RATE, start, end)]), RATE)


def excerpt(blocks: Sequence[Block]) -> Reply:
    """The blocks one after the other, or no content if there are none."""
    if not blocks:
        return Reply(b"", status=HTTPStatus.NO_CONTENT)
    samples = np.concatenate([block.samples for block in blocks if block.rate == blocks[0].rate])
    gain = PEAK / max(abs(samples).max(), PEAK / MOST_GAIN)
    return Reply(_wav(samples * gain, blocks[0].rate), "audio/wav")


def _wav(samples: np.ndarray, rate: int) -> bytes:
    packed = io.BytesIO()
    with wave.open(packed, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 0x7FFF).astype("<i2").tobytes())
    return packed.getvalue()
