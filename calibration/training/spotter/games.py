"""A game from the project's simulator as plain arrays: every mesh and matrix at about 15 Hz, and the truth."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from referee.rules import Figure
from referee.vision.spot.outputs import ARM, BACK, CLASSES, FACE, HAND, RATE
from sample_videos.simulator import surfaces
from sample_videos.simulator.conditions import Conditions, Habits
from sample_videos.simulator.hand_motion import HandMotion
from sample_videos.simulator.meshes import Mesh, look_at, rectangle, rotation, scaling, translation
from sample_videos.simulator.props import Prop
from sample_videos.simulator.stage import Stage

from .behaviours import VariedScript
from .textures import ARM_X_MM, ARM_Y_MM, TextureIndex

#: How raster.c paints a mesh.
PLAIN, PAINTED, MOTTLED, CUT_OUT = range(4)
#: A slot shows one of the segmentation's classes, or else this.
OTHER = CLASSES
#: The shares of players whose arms are the 3D model, a real pick-up, and photos of real hands.
ARM_KIND_SHARES = (0.36, 0.28, 0.36)
#: The share of real pick-ups that play with their own timing, and not by the simulated hand's closure.
REAL_TIMING_SHARE = 0.6
#: A figure that is straightened by less than this counts as touched, not gripped.
NUDGED_MM = 20
_ARM_PLATE = rectangle(np.ptp(ARM_X_MM), np.ptp(ARM_Y_MM), cuts=12).transformed(translation((sum(ARM_X_MM) / 2, 0, 0)))
_CARD_PLATE = rectangle(57, 87, cuts=3).transformed(translation((0, 0, 0.15)))


@dataclass
class Game:
    """With F frames and S slots. Hours are seats on the table's own clock, or NaN."""

    stage: Stage
    step: float
    matrices: np.ndarray  # (F, S, 12)
    shown: np.ndarray  # (F, S): a mesh, or -1
    kinds: np.ndarray  # (S,)
    hands: np.ndarray  # (S,): whose hand a slot belongs to, or -1
    hours: np.ndarray  # (hands,)
    holders: np.ndarray  # (F, 5): a hand, or -1
    grips: list[tuple[float, int, float, bool, bool]]  # frame, figure, hour, tidying, tug
    flips: list[tuple[float, np.ndarray]]  # frame, place
    meshes: list[tuple[np.ndarray, np.ndarray, tuple[float, ...]]] = field(default_factory=list)


class _Meshes:
    def __init__(self) -> None:
        self.rows: list[tuple[np.ndarray, np.ndarray, tuple[float, ...]]] = []
        self._numbers: dict[tuple, int] = {}
        self._arrays: dict[Mesh, tuple[np.ndarray, np.ndarray]] = {}
        self._faces: dict[int, np.ndarray] = {}

    def number(
        self, mesh: Mesh, mode: int = PLAIN, texture: int = 0, tint: tuple = (1, 1, 1), mottle: float = 0
    ) -> int:
        if (key := (mesh, texture, tint)) not in self._numbers:
            if mesh not in self._arrays:
                vertices = np.concatenate([mesh.points, mesh.normals, mesh.colours, mesh.uv], 1).astype(np.float16)
                self._arrays[mesh] = vertices, self._faces.setdefault(id(mesh.faces), mesh.faces.astype(np.int16))
            self._numbers[key] = len(self.rows)
            self.rows.append((*self._arrays[mesh], (mode, texture, mesh.gloss, *tint, mottle)))
        return self._numbers[key]


class _ArmAppearance:
    """How one player's arms are painted."""

    def __init__(self, index: TextureIndex, meshes: _Meshes, rng: Generator) -> None:
        self.index, self.meshes, self.kind = index, meshes, rng.choice(3, p=ARM_KIND_SHARES)
        self.print, self.skin = (int(rng.choice(index.kinds[kind])) for kind in ("print", "photo"))
        self.mottle, self.folds = 0.7 * rng.random() ** 2, 1.2 * rng.random() ** 2
        self.frames, self.gripped = index.pickups[rng.integers(len(index.pickups))]
        self.hand_poses = [
            index.hand_poses[int(len(index.hand_poses) * rng.uniform(*part))]
            for part in ((0, 0.6), (0.45, 0.85), (0.8, 1))
        ]
        self.sleeved, self.phase, self.size = rng.random() < 0.5, rng.uniform(0, 7), rng.uniform(0.9, 1.15)
        self.above, self.aside = (
            rng.uniform(8, 70),
            translation((*rng.normal(0, 9, 2), 0)) @ rotation(z=rng.normal(0, 0.05)),
        )
        self.frame_rate = 30 * math.exp(rng.uniform(-0.3, 1.3)) if rng.random() < REAL_TIMING_SHARE else None
        self.gain = np.exp(rng.uniform(-0.8, 0.25) * np.array([1.25, 1.1, 0.9]) + rng.normal(0, 0.05, 3))

    def cloth(self, mesh: Mesh, skin: np.ndarray) -> int:
        if mesh.texture is None:
            return self.meshes.number(mesh, MOTTLED, self.skin, mottle=self.folds)
        if mesh.texture is skin:
            return self.meshes.number(mesh, MOTTLED, self.skin, mottle=self.mottle)
        return self.meshes.number(mesh, PAINTED, self.print)

    def parts(self, hand: HandMotion, time: float, eye: np.ndarray, grips: list[float]) -> list[tuple[int, np.ndarray]]:
        """`grips` are the times at which this hand takes a figure."""
        placed, arm = hand.placed(time), hand.arm
        if self.kind == 0:
            return [(self.cloth(part.mesh, arm.skin_texture), part.matrix) for part in placed]
        (grip, _, elbow, _), closure = hand.joints(time), hand.pose(time).closure
        if self.kind == 1:
            at = self.gripped * (0.35 + 0.65 * closure) + closure * (5 + 4 * math.sin(2 * time + self.phase))
            since = min((time - grip for grip in grips), key=abs, default=math.inf)
            if self.frame_rate and 0 <= self.gripped + since * self.frame_rate < len(self.frames):
                at = self.gripped + since * self.frame_rate
            texture = self.frames[int(min(max(at, 0), len(self.frames) - 1))]
        else:
            texture = self.hand_poses[int(closure > 0.35) + int(closure > 0.8)]
        tint = self.gain if self.kind == 1 else arm.skin * 0.9 / self.index.skins[texture]
        view = (eye - grip) / math.dist(eye, grip)
        along = (grip + view * self.above - elbow) / 350 * self.size
        (a, b, c), (d, e, f) = along.tolist(), view.tolist()
        across = np.array([e * c - f * b, f * a - d * c, d * b - e * a])
        matrix = np.eye(4)
        across *= arm.side * arm.size * self.size / (math.hypot(*across) + 1e-6)
        matrix[:3] = np.array([along, across, view, grip + view * self.above]).T
        parts = [(self.meshes.number(_ARM_PLATE, CUT_OUT, texture, tuple(tint)), matrix @ self.aside)]
        forearm = look_at(matrix[:3, 3] - 115 * along, elbow) @ scaling(arm.size, arm.size, arm.size)
        parts += [(self.cloth(part.mesh, arm.skin_texture), forearm) for part in placed[2:-1] if self.sleeved]
        return [*parts, (self.cloth(placed[-1].mesh, arm.skin_texture), placed[-1].matrix)]


def _place(prop: Prop, time: float) -> np.ndarray:
    matrix = prop.at(time)
    assert matrix is not None
    return matrix[:3, 3]


def play(index: TextureIndex, rng: Generator, rounds: int = 6) -> Game:
    surfaces.SIDE = 48  # The simulator's own textures are not used, so they may as well be cheap.
    conditions = Conditions.random(rng, rng.random() < 0.75)
    if rng.random() < 0.6:
        conditions = replace(conditions, lively=True, habits=Habits.random(rng))
    script = VariedScript(stage := Stage(conditions, rng))
    for _ in range(rounds):
        script.play_round()
        script.fidget()
    script.finish()

    step = (rng.uniform(0.8, 1.35) if rng.random() < 0.8 else rng.uniform(0.45, 0.8)) / RATE
    times = np.arange(script.start, script.now, step)
    jittered = times + rng.uniform(-1, 1, len(times)) * step * rng.choice([0, 0, 0.15, 0.3])
    meshes, eye, people = _Meshes(), stage.camera.pose[:3, 3], stage.people
    columns: list[tuple[int, int, np.ndarray, np.ndarray]] = []

    def add(kind: int, hand: int, mesh: int | list[int], matrices: object) -> None:
        matrices = np.broadcast_to(np.asarray(matrices, np.float32)[..., :3, :], (len(times), 3, 4)).reshape(-1, 12)
        columns.append((kind, hand, np.where(np.isnan(matrices[:, 0]), -1, mesh), np.nan_to_num(matrices)))

    def any_of(kind: str) -> int:
        return int(rng.choice(index.kinds[kind]))

    def path(prop: Prop) -> np.ndarray:
        absent = np.full((4, 4), np.nan)
        return np.array([absent if (matrix := prop.at(time)) is None else matrix for time in jittered.tolist()])

    for number, prop in enumerate(stage.figures.values()):
        add(
            number, -1, meshes.number(prop.mesh, PAINTED * (prop.mesh.texture is not None), any_of("ghost")), path(prop)
        )
    back = meshes.number(_CARD_PLATE, PAINTED, any_of("back"))
    card = replace(_CARD_PLATE, gloss=rng.choice([0.03, 0.03, 0.4]))
    for prop in script.dealing.cards:
        add(FACE, -1, meshes.number(card, PAINTED, any_of("face")), matrices := path(prop))
        add(BACK, -1, back, matrices @ rotation(y=np.pi))
    for prop in script.clutter:
        add(OTHER, -1, meshes.number(prop.mesh, PAINTED * (prop.mesh.texture is not None), any_of("print")), path(prop))
    for thing in stage.scenery:
        own = meshes.number(thing.mesh, PAINTED * (thing.mesh.texture is not None), any_of("print"))
        add(*((BACK, -1, back) if thing.mesh is stage.back else (OTHER, -1, own)), thing.matrix)
    appearances = {name: _ArmAppearance(index, meshes, rng) for name in [*stage.seats, ""]}
    for number, hand in enumerate(people.all_hands):
        if appearances[hand.player].kind:
            # Posing the hand's mesh takes most of the time, and a real arm is shown in its place.
            vars(hand.arm)["_hand"] = lambda _: _ARM_PLATE
        rows: list[list[tuple[int, np.ndarray]]] = []
        last = None
        grips = [
            g.at for one in script.grabbings for g in one.grabs if stage.figures[g.figure].holder(g.at + 0.01) is hand
        ]
        for time in jittered.tolist():
            placed = hand.placed(time)
            rows.append(rows[-1] if placed is last else appearances[hand.player].parts(hand, time, eye, grips))
            last = placed
        for part, frames in enumerate(zip(*rows, strict=True)):
            add(ARM if part else HAND, number, [mesh for mesh, _ in frames], [matrix for _, matrix in frames])
    for body in people.bodies:
        poses = [body.placed(time) for time in (jittered.tolist() if body.leans else [0.0])]
        for part, first in enumerate(poses[0]):
            add(
                OTHER,
                -1,
                meshes.number(first.mesh, MOTTLED, any_of("photo"), mottle=rng.random()),
                [pose[part].matrix for pose in poses],
            )

    def frame(time: float) -> float:
        return float(np.interp(time, [-1e3, *jittered, 1e3], [-1e3 / step, *range(len(times)), 1e3 / step]))

    numbers = {hand: number for number, hand in enumerate(people.all_hands)} | {None: -1}
    holders = np.array([[numbers[prop.holder(time)] for prop in stage.figures.values()] for time in jittered.tolist()])
    grabs = [
        (grab, False, note["situation"].startswith("tug"))
        for grabbing, note in zip(script.grabbings, script.notes, strict=True)
        for grab in grabbing.grabs
    ]
    for grab in script.tidying.handlings:
        prop = stage.figures[grab.figure]
        if math.dist(_place(prop, grab.at), _place(prop, grab.until or math.inf)) > NUDGED_MM:
            grabs.append((grab, True, False))
        else:
            holders[(grab.at <= jittered) & (jittered <= grab.until), list(Figure).index(grab.figure)] = -1
    flips = []
    for grabbing in script.grabbings:
        at = grabbing.revealed
        landed = [p for p in script.dealing.cards if at in p._times]
        flips += [(frame(at), _place(prop, at)) for prop in landed[:1]]
    kinds, hands, shown, matrices = zip(*columns, strict=True)
    return Game(
        stage,
        step,
        np.stack(matrices, 1),
        np.stack(shown, 1),
        np.array(kinds),
        np.array(hands),
        np.array([stage.seats.get(hand.player, np.nan) for hand in people.all_hands]),
        holders,
        [(frame(g.at), list(Figure).index(g.figure), stage.seats[g.player], tidy, tug) for g, tidy, tug in grabs],
        flips,
        meshes.rows,
    )
