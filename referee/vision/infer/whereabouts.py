"""Where a figure was outside a race: whether it stood on the table at a flip, and when it was put down again."""

from collections.abc import Sequence

from referee.rules import Figure
from referee.vision.detect.observation import CLEAR, UNCOVERED
from referee.vision.track.figures import CHANGED, IN_PLACE_MM, STILL_MM, TOUCHING_MM, Disturbance
from referee.vision.track.tracker import Scene

from .contests import SHOWS_S


def missing(scenes: Sequence[Scene], spells: Sequence[Disturbance]) -> frozenset[Figure]:
    """The figures that are on the table in none of those scenes. Without a scene, none is known to be missing."""
    return frozenset(f for f in Figure if scenes and not any(_on_table(f, scene, spells) for scene in scenes))


def _on_table(figure: Figure, scene: Scene, spells: Sequence[Disturbance]) -> bool:
    """Whether it stands free, or still shows at its place although it was nudged or has grown faint."""
    seen, places = scene.seen, (spell.origin for spell in spells if spell.figure is figure)
    return figure in scene.standing or any(
        seen.near(figure, place.at, IN_PLACE_MM) or seen.likeness(place.patch, place.at) > CHANGED for place in places
    )


def put_down_at(spell: Disturbance, taken_at: float, scenes: Sequence[Scene]) -> float:
    """Just after the figure was last known not to be where it now rests, and no later than it lay free there."""
    rest, free_at = spell.rest or 0j, spell.until
    for scene in (scene for scene in reversed(scenes) if taken_at < scene.time < spell.until):
        glimpse, there = scene.glimpses.get(spell.figure), scene.seen.near(spell.figure, rest, STILL_MM)
        elsewhere = glimpse and glimpse.score > CLEAR and abs(glimpse.at - rest) > TOUCHING_MM / 2
        bare = scene.seen.cover(rest) < CLEAR and not scene.seen.near(spell.figure, rest, TOUCHING_MM / 2, 0)
        if elsewhere or bare:
            return min(scene.time + SHOWS_S, free_at)
        if there and there.held < UNCOVERED:
            free_at = scene.time
    return (taken_at + spell.until) / 2
