"""The receiving side of a phone's page, without a browser or a network."""

import math
import random
import struct
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

from referee.errors import InputError
from referee.media.devices.phone import GAP_NOTICE_S, MAX_LAG_S, MAX_REORDER, PAGE_BUFFER_S, TAKE_GAP_S, PhoneProblem
from referee.media.devices.phone_protocol import MAX_ITEMS
from tests.media.clips import number_of, numbered
from tests.media.devices.filming import H264, JPEG, KEY, SOUND, VP8, TimedPhone, chunk, chunks, encoded, jpeg, sealed


@pytest.fixture
def phone():
    return TimedPhone()


def send(phone, page, bodies, every=0.1):
    for body in bodies:
        phone.moment += every
        phone.receive(page, body)


def shown(frames):
    """The numbers of the frames, each of which must be at its own time."""
    numbers = [number_of(frame) for frame in frames]
    assert [frame.time - frames[0].time for frame in frames] == pytest.approx(
        [(number - numbers[0]) / 30 for number in numbers], abs=1e-5
    )
    return numbers


@pytest.mark.parametrize("codec", [H264, VP8, JPEG])
def test_no_delay_moves_a_picture_or_a_sound(phone, codec):
    page, sound, chance = phone.join("Ana's"), phone.sound.open(), random.Random(1)
    for number, body in enumerate(chunks(encoded(150, codec), codec=codec)):
        stalled_until = 104.0 if number > 10 else 0
        phone.moment = max(phone.moment, 100 + number / 10 + chance.uniform(0.05, 0.4), stalled_until)
        phone.receive(page, body)
    frames, blocks = phone.frames(), sound.read()
    assert shown(frames) == list(range(150))
    assert [block.time for block in blocks] == pytest.approx([frame.time for frame in frames[::3]], abs=1e-5)
    assert [round(block.samples[0] * 2**15) - 1 for block in blocks] == list(range(0, 150, 3))
    assert phone.time_of(102) == pytest.approx(frames[60].time, abs=phone.skew)
    assert (phone.problem, sound.problem) == (None, None)


def test_a_stall_is_told_at_once_and_is_no_loss_while_its_pictures_may_come(phone):
    assert (phone.problem, "Scan the QR code" in phone.lost) == (PhoneProblem.WAITING, True)
    page, bodies = phone.join("Ana's"), chunks(encoded(150), codec=H264)
    send(phone, page, bodies[:5])
    phone.frames()
    phone.moment += 4.5
    assert (phone.problem, phone.lost) == (PhoneProblem.STALLED, None)
    send(phone, page, bodies[5:], every=0)
    assert phone.now - phone.latest.time == 0  # This computer is not what was slow.
    phone.moment += PAGE_BUFFER_S
    assert phone.lost
    assert phone.now - phone.latest.time == PAGE_BUFFER_S


def test_a_stall_that_comes_in_one_chunk_is_not_taken_for_silence(phone):
    sound = [(SOUND, tenth / 10, np.ones(900, "<i2").tobytes()) for tenth in range(30)]
    phone.receive(phone.join("Ana's"), chunk(0, encoded(90) + sound, codec=H264))
    assert phone.sound.problem is None


def test_repeated_and_reordered_chunks_are_put_right(phone):
    page, bodies = phone.join("Ana's"), chunks(encoded(60), codec=H264)
    send(phone, page, [bodies[number] for number in (1, 0, 0, 4, 4, 2, 1, 3, 5)])
    with pytest.raises(InputError, match="Chunk 6 never came"):
        phone.receive(page, bodies[7 + MAX_REORDER])
    send(phone, page, bodies[6:] + bodies[:3])
    assert shown(phone.frames()) == list(range(60))


BLACK = KEY, 0.0, jpeg(numbered(0))


@pytest.mark.parametrize(
    "body",
    [
        b"",
        chunk(0, [BLACK])[:-1],
        chunk(0, [BLACK]).replace(b"JFIF", b"JFIG"),
        sealed(b"short"),
        sealed(chunk(0, [BLACK])[32:-1]),
        sealed(chunk(0, [BLACK])[32:] + b"x"),
        chunk(0, [BLACK], codec=9),
        chunk(0, [BLACK], sent=math.nan),
        chunk(0, [BLACK] * (MAX_ITEMS + 1)),
        *(chunk(0, [(KEY, time, BLACK[2])], sent=0) for time in (-1, 5, math.nan, math.inf)),
        chunk(0, [(7, 0, b"x")]),
        chunk(0, [(KEY, 0, b"")]),
        chunk(0, [(SOUND, 0, b"odd")]),
        chunk(0, [(SOUND, 0, bytes(10_000))]),
        chunk(0, [(SOUND, 0, b"xx")], rate=0),
    ],
    ids=lambda _: "",
)
def test_a_damaged_chunk_is_refused_and_can_be_sent_again(phone, body):
    page = phone.join("Ana's")
    with pytest.raises(InputError, match="Send it again"):
        phone.receive(page, body)
    phone.receive(page, chunk(0, [BLACK]))
    assert len(phone.frames()) == 1


def test_a_picture_that_cannot_be_decoded_is_a_gap_until_the_next_key(phone):
    pictures = encoded(90)
    pictures[10] = (*pictures[10][:2], b"\0\0\0\1\x41" + bytes(range(99, 200)))
    pictures[40] = pictures[39]  # Nor does time stand still.
    send(phone, phone.join("Ana's"), chunks(pictures[:40] + pictures[60:], codec=H264))
    assert shown(phone.frames()) == [*range(10), *range(30, 40), *range(60, 90)]


def test_pictures_beyond_full_hd_are_not_decoded(phone):
    phone.receive(phone.join("Ana's"), chunk(0, [(KEY, 0, jpeg(np.zeros((2160, 3840), np.uint8)))]))
    assert phone.frames() == []


def test_well_sealed_nonsense_breaks_nothing(phone):
    chance = random.Random(2)
    for codec in (H264, VP8, JPEG):
        for body in chunks(encoded(60, codec), codec=codec)[::10] * 15:
            content = bytearray(struct.pack("<I", 0) + body[36:])
            for _ in range(3):
                content[chance.randrange(4, len(content))] = chance.randrange(256)
            with suppress(InputError):
                send(phone, phone.join("Ana's"), [sealed(bytes(content))])
            assert all(frame.thumbnail().size for frame in phone.frames())
    send(phone, phone.join("Ana's"), chunks(encoded(9, JPEG)))
    assert shown(phone.frames()) == list(range(9))


def test_bad_chunks_leave_nothing_behind(phone):
    page, held = phone.join("Ana's"), []
    phone.sound.open()
    tracemalloc.start()
    try:
        for number in range(0, 600, 2):
            first, second, far = (
                chunk(n, [(KEY, n / 30, BLACK[2]), (SOUND, n, bytes(8000))]) for n in (number, number + 1, number + 99)
            )
            for body in (second, far, first[:-1], first, first):
                with suppress(InputError):
                    send(phone, page, [body])
            assert len(phone.frames()) == 2
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[-1] - held[100] < 100_000  # Of 8 MB that were sent meanwhile.


def test_a_flood_is_refused_and_a_reader_that_is_away_loses_the_oldest_pictures(phone):
    page, bodies = phone.join("Ana's"), iter(chunks(encoded(1800), codec=H264))
    with pytest.raises(InputError, match="Over 8 MB a second"):
        for body in bodies:
            phone.receive(page, body)
    send(phone, page, [body, *bodies])
    numbers = shown(phone.frames())
    assert numbers == list(range(numbers[0], 1800))
    assert 0 <= MAX_LAG_S - len(numbers) / 30 <= 1


@pytest.mark.parametrize("why", [PhoneProblem.HIDDEN, PhoneProblem.INTERRUPTED, PhoneProblem.CLOSED])
@pytest.mark.parametrize("seconds", [0.3, 60])
def test_a_break_is_named_and_is_a_gap_though_the_phones_clock_stood_still(phone, why, seconds):
    page, before = phone.join("Ana's"), chunks(encoded(9, JPEG))
    send(phone, page, before[:2])
    phone.leave(page, 1, why)
    send(phone, page, before[2:])  # It was on its way.
    last = phone.frames()[-1]
    assert (phone.problem, bool(phone.lost)) == (why, True)
    phone.moment += seconds
    page, first = (phone.join("Ana's"), 0) if why is PhoneProblem.CLOSED else (page, 3)
    send(phone, page, chunks(encoded(9, JPEG, (64, 96)), first, take=2, angle=90))
    phone.leave(page, 1, why)  # And so was this.
    frames = phone.frames()
    assert frames[0].time - last.time == pytest.approx(max(seconds, TAKE_GAP_S), abs=0.1)
    assert (frames[0].size_wh, phone.problem, phone.lost) == ((64, 96), PhoneProblem.GAP, None)
    phone.moment += GAP_NOTICE_S
    send(phone, page, [chunk(first + 3, [(KEY, 9.0, BLACK[2])], take=2)])
    assert phone.problem is None


def test_a_second_phone_films_only_if_it_insists_or_the_first_has_stopped(phone):
    first, bodies = phone.join("Ana's"), chunks(encoded(9, JPEG))
    send(phone, first, bodies[:1])
    with pytest.raises(InputError, match="Another phone"):
        phone.join("Ben's")
    send(phone, first, bodies[1:2])
    second = phone.join("Ben's", insist=True)
    with pytest.raises(InputError, match="Another phone"):
        send(phone, first, bodies[2:])
    send(phone, second, bodies)
    phone.leave(second, 1, PhoneProblem.HIDDEN)
    assert phone.join("Ana's") not in (first, second)


def test_sound_is_kept_only_while_it_is_wanted_and_its_absence_is_named(phone):
    page, pictures = phone.join("Ana's"), encoded(90, JPEG)
    send(phone, page, chunks(pictures[:9]))
    assert phone.sound.open().read() == []
    send(phone, page, [chunk(3, pictures[9:])])
    assert "The phone sends no sound. Tap its page" in phone.sound.problem
