import pytest

from referee.pipeline.slow_motion import slow_stretches
from referee.rules import Figure, Flip, Grab, Release


def scramble(speeds):
    """A slow first grab that is held for long, and a late second one."""
    first, second = ({"speed": speed} for speed in speeds)
    grabs = Grab(12, "Ana", Figure.BOOK, evidence=first), Grab(12.6, "Ben", Figure.CHAIR, evidence=second)
    return [Flip(10, None), *grabs, Release(17, "Ana", Figure.BOOK)]


@pytest.mark.parametrize(("speeds", "stretches"), [((500, 400), 1), ((1200, 400), 0), ((500, 1200), 0)])
def test_any_fast_hand_in_a_round_rules_out_slow_motion(speeds, stretches):
    assert len(list(slow_stretches(scramble(speeds), 20))) == stretches
