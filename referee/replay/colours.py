"""The palette of replays and dispute sheets. Colours are RGB, as Pillow takes them."""

from collections.abc import Sequence

from .outcomes import Outcome

Rgb = tuple[int, int, int]

BACKGROUND, SURFACE, LINE = (17, 20, 28), (32, 37, 50), (74, 82, 102)
WHITE, MUTED = (245, 246, 250), (176, 184, 202)
GREEN, RED, AMBER = (88, 222, 140), (255, 116, 108), (255, 200, 80)
OUTCOME_COLOURS = {
    Outcome.RIGHT: GREEN,
    Outcome.LATE: WHITE,
    **dict.fromkeys((Outcome.WRONG, Outcome.EARLY), RED),
    **dict.fromkeys((Outcome.UNKNOWN, Outcome.OVERRULED), AMBER),
}
#: Light enough for dark text, and unlike the green and red of a ruling. The web pages use the same colours.
PLAYER_COLOURS = (
    (92, 200, 255),
    (255, 142, 196),
    (187, 162, 255),
    (255, 164, 92),
    (79, 227, 207),
    (243, 236, 138),
    (217, 221, 232),
    (206, 190, 150),
)


def player_colour(player: str, players: Sequence[str]) -> Rgb:
    return PLAYER_COLOURS[players.index(player)]
