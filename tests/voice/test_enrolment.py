import numpy as np
import pytest

from referee import InputError
from referee.rules import Figure
from referee.voice import enrol, enrol_word, likeness_warnings, read_voice
from referee.voice.model import RATE as STORED_RATE
from tests.samples import GAME
from tests.voice.files import encoded
from tests.voice.speech import RATE, WORDS, recital, room, saved, say, voice

FIVE = list(WORDS.values())


def seconds(words):
    return [len(word.samples) / STORED_RATE for word in words]


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.wav", "pcm_u8", 8000, "mono"),
        ("b.wav", "pcm_s24le", 96000, "stereo"),
        ("a.mp3", "libmp3lame", 44100, "stereo"),
        ("a.m4a", "aac", 22050, "mono"),
        ("a.flac", "flac", 11025, "mono"),
        ("a.ogg", "libopus", 48000, "mono"),
        ("a.opus", "libopus", 16000, "mono"),
        ("a.aac", "aac", 32000, "stereo"),
        ("a.webm", "libopus", 48000, "stereo"),
    ],
)
def test_any_common_format(tmp_path, name, codec, rate, layout):
    read = read_voice(encoded(tmp_path / name, recital("Ana"), codec, rate, layout))
    assert list(read) == list(Figure)
    assert seconds(read.values()) == pytest.approx(seconds(voice("Ana").values()), abs=0.07)


def clicked():
    sound = recital("Ben")
    sound[1000:1080] = sound[-3000:-2920] = 0.8
    return sound


@pytest.mark.parametrize(
    "sound",
    [
        clicked,
        lambda: recital("Ben", every=0.66),
        lambda: recital("Ben") / 300,
        lambda: recital("Ben") + 0.2,
        lambda: recital("Ben") + room(6, noise=0.002),
        lambda: (recital("Ben") * 30).clip(-1, 1),
        lambda: recital("Ben")[RATE // 2 : RATE * 5],
        lambda: np.concatenate([np.pad(say("Ben", word), RATE // 2) for word in FIVE]),
        lambda: np.pad(recital("Ben"), 3 * RATE),
    ],
    ids=["clicks", "hurried", "faint", "offset", "noisy", "clipped", "cut close", "gated", "padded"],
)
def test_an_untidy_recording_still_gives_five_words(sound):
    assert seconds(enrol(sound(), RATE).values()) == pytest.approx(seconds(voice("Ben").values()), abs=0.1)


def with_article(gap, names=FIVE, every=2.2):
    """As in "le fantôme": the first name is two words."""
    words = [(1.5 + index * every, say("Ana", word)) for index, word in enumerate(names)]
    return room(len(names) * every + 1, (1.35 - gap, say("Ana", "ee", 0.15)), *words)


@pytest.mark.parametrize("gap", [0, 0.15, 0.3, 0.45])
def test_a_name_may_be_two_words(gap):
    first, *others = seconds(voice("Ana").values())
    assert seconds(enrol(with_article(gap), RATE).values()) == pytest.approx([first + 0.15 + gap, *others], abs=0.07)


@pytest.mark.parametrize(
    ("sound", "cause"),
    [
        (lambda: with_article(0.2, FIVE[:4]), "4 words were heard"),
        (lambda: with_article(0.35, FIVE[:4]), "4 words were heard"),
        (lambda: recital("Ana", FIVE[:4]), r"4 words were heard, not 5 \(at 0.5, 1.5, 2.5, 3.5 s\)"),
        (lambda: recital("Ana", [*FIVE, "aaoo"]), "6 words were heard"),
        (lambda: recital("Ana", every=0.46), "too long for a name"),
        (lambda: np.zeros(RATE), "silent"),
        (lambda: np.zeros(10), "silent"),
        (lambda: room(5, noise=0.1), "No word stands out"),
        (lambda: recital("Ana") + room(6, noise=0.016), "quieter room"),
        (lambda: room(61), "over 60 seconds"),
    ],
)
def test_a_bad_recording_is_refused_with_its_name(tmp_path, sound, cause):
    with pytest.raises(InputError, match=f"ana.wav.*{cause}"):
        read_voice(saved(tmp_path / "ana.wav", sound()))


def test_files_without_sound_are_refused(tmp_path):
    (tmp_path / "notes.wav").write_text("ghost, bottle")
    for path, cause in [
        (tmp_path / "notes.wav", "not a sound file"),
        (tmp_path / "no", "not exist"),
        (GAME, "no sound"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_voice(path)


def test_word_by_word():
    words = [enrol_word(recital("Ana", [word]), RATE) for word in FIVE]
    assert seconds(words) == pytest.approx(seconds(voice("Ana").values()), abs=0.05)
    with pytest.raises(InputError, match="2 words were heard, not 1"):
        enrol_word(recital("Ana", FIVE[:2]), RATE)
    with pytest.raises(InputError, match="mono"):
        enrol_word(np.zeros((RATE, 2)), RATE)


def test_distinct_voices_get_no_warning():
    assert likeness_warnings({"Ana": voice("Ana"), "Ben": {Figure.GHOST: voice("Ben")[Figure.GHOST]}, "Cy": {}}) == []


def test_two_players_who_sound_alike():
    (warning,) = likeness_warnings({"Ana": voice("Ana"), "Ben": voice("Ben"), "Twin": voice("Ana")})
    assert warning.startswith("Ana and Twin sound alike")


def test_two_words_that_sound_alike():
    (warning,) = likeness_warnings({"Ana": enrol(recital("Ana", [*FIVE[:4], FIVE[0]]), RATE)})
    assert "the ghost and the chair" in warning
