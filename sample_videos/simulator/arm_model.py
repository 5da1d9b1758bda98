"""The 3D model of an arm: a skinned hand, a forearm and a sleeve, posed from the shoulder to the grip."""

import json
import math
import struct
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from .grips import CLAW, GripStyle, random_style
from .meshes import (
    Instance,
    Mesh,
    ellipsoid,
    lathe,
    look_at,
    merge,
    normalised,
    rotation,
    scaling,
    transform_points,
    translation,
)
from .surfaces import random_colour, smooth_noise, surface

#: Where a held figure sits in the frame of a hand's mesh, whatever the style of grip.
GRIP = CLAW.anchor
CLOSURE_STEPS = 8
FOREARM_MM = 255.0
#: The share of arms that are bare to above the elbow.
SHORT_SLEEVES = 0.3
SKIN_TONES = np.array(
    [(0.76, 0.8, 0.95), (0.58, 0.68, 0.88), (0.4, 0.55, 0.77), (0.25, 0.36, 0.55), (0.13, 0.18, 0.28)]
)
#: The skeleton's joints at which each digit bends, thumb first, from the palm outwards. The next joint is the tip.
DIGITS = [(1, 2, 3), (6, 7, 8), (11, 12, 13), (16, 17, 18), (21, 22, 23)]


@cache
def _load_hand() -> tuple[Mesh, np.ndarray, np.ndarray]:
    """Load the open right hand's mesh, its (25, 3) joints, and its (n, 25) skinning weights."""
    data = Path(__file__).with_name("hand.glb").read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    scene = json.loads(data[20 : 20 + length])

    def array(index: int, dtype: str, width: int) -> np.ndarray:
        start = 28 + length + scene["bufferViews"][index]["byteOffset"]
        return np.frombuffer(data, dtype, scene["accessors"][index]["count"] * max(width, 1), start).reshape(-1, width)

    axes = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]], float).T
    joints = np.array([node["translation"] for node in scene["nodes"][:25]])
    points = (array(0, "<f4", 3) - joints[0]) @ axes * 1000
    weights = np.zeros((len(points), 25))
    np.add.at(weights, (np.arange(len(points))[:, None], array(3, "u1", 4)), array(4, "<f4", 4))
    faces = array(5, "<u2", 1).reshape(-1, 3)
    mesh = Mesh(points, array(1, "<f4", 3) @ axes, np.ones_like(points), array(2, "<f4", 2), faces)
    return mesh, (joints - joints[0]) @ axes * 1000, weights


def _posed(curls: np.ndarray, spread: float, style: GripStyle) -> Mesh:
    """The hand with the thumb and each finger curled from 0 (flat) to 1 (around a figure) or more."""
    mesh, joints, weights = _load_hand()
    bones = np.tile(np.eye(4), (25, 1, 1))
    for digit, (chain, curl) in enumerate(zip(DIGITS, curls, strict=True)):
        if digit:
            knuckle, middle, last = curl * np.array(style.fingers[digit - 1])
            bends = [rotation(y=knuckle, z=spread * (2.2 - digit) * (1 - curl)), rotation(y=middle), rotation(y=last)]
        else:
            curl *= style.thumb
            bends = [
                rotation(x=-0.3 * curl, z=spread - 0.3 * curl),
                rotation(z=-0.3 * curl),
                rotation(y=0.2 * curl, z=-0.4 * curl),
            ]
        bone = np.eye(4)
        for joint, bend in zip(chain, bends, strict=True):
            bone = bone @ translation(joints[joint]) @ bend @ translation(-joints[joint])
            bones[joint : joint + 2] = bone
    blend = (weights @ bones.reshape(25, 16)).reshape(-1, 4, 4)
    points, normals = (np.einsum("nij,nj->ni", blend[:, :3, :3], v) for v in (mesh.points, mesh.normals))
    return replace(mesh, points=points + blend[:, :3, 3] + GRIP - style.anchor, normals=normalised(normals))


def _limb(profile: list[tuple[float, float]], colour: np.ndarray, texture: np.ndarray | None) -> Mesh:
    """A slightly flattened tube along x from (radius, distance) pairs."""
    return replace(lathe(profile, colour, 12).transformed(scaling(1, 1, 0.8) @ rotation(y=np.pi / 2)), texture=texture)


def _short_sleeved(girth: float, skin: np.ndarray, cloth: np.ndarray, rng: Generator) -> Mesh:
    """An upper arm of unit length, bare from the elbow to a hem."""
    hem = rng.uniform(0.3, 0.9)
    bare = _limb([(0, -0.08), (girth - 1, 0), (girth + 4, hem + 0.05)], skin * 0.95, None)
    return merge([bare, _limb([(girth, hem), (girth + 11, hem + 0.01), (girth + 14, 1), (0, 1.1)], cloth, None)])


@dataclass(frozen=True)
class Pose:
    """Where the hand's grip is, how far it is closed, and how it is turned about the forearm and the wrist."""

    grip: np.ndarray
    closure: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0
    style: GripStyle = CLAW
    anchor: np.ndarray | None = None
    """Where the grip is from the wrist, while the hand is changing from one style to another."""

    @classmethod
    def random(cls, grip: np.ndarray, closure: float, rng: Generator) -> "Pose":
        """A pose in any style. At a closure of about 1 it holds a figure that is centred on `grip`."""
        style = random_style(rng)
        return cls(grip, closure, *style.angles(rng, side=0), style)


@dataclass(eq=False)
class ArmModel:
    """One arm's build and clothes. `side` is 1 for a right arm and -1 for a left one."""

    side: int
    size: float
    skin: np.ndarray
    skin_texture: np.ndarray
    curls: np.ndarray
    spread: float
    plumpness: float
    forearm: list[Mesh]
    upper_arm: Mesh
    torso: Mesh
    _hands: dict[tuple[str, int], Mesh] = field(default_factory=dict)

    @classmethod
    def random(cls, rng: Generator, side: int = 1) -> "ArmModel":
        tone = rng.uniform(0, len(SKIN_TONES) - 1)
        skin = np.array([np.interp(tone, range(len(SKIN_TONES)), channel) for channel in SKIN_TONES.T])
        skin *= rng.normal(1, 0.03, 3)
        mottling = 0.95 + rng.uniform(0, 0.04) * (smooth_noise(rng, 14, 14) + smooth_noise(rng, 90, 90))[::8, ::8, None]
        skin_texture = (np.clip(mottling * np.ones(3), 0, 1) * 255).astype(np.uint8)
        cloth, print_ = (
            (random_colour(rng), None) if rng.random() < 0.7 else (np.ones(3), surface(rng)[::3, ::3].copy())
        )
        girth, cuff, slack = rng.uniform(33, 44), rng.choice([5, 40, 90, 150, 240, 240]), rng.uniform(2, 13)
        bare = [(0, -14), (24, -6), (27, 12), (29, 60), (girth, 170), (girth, FOREARM_MM), (0, FOREARM_MM + 25)]
        forearm = [_limb(bare, skin, skin_texture)]
        if cuff < 200 or rng.random() < 0.5:
            at_cuff = np.interp(cuff, [12, 60, 170], [28, 29, girth]) + slack
            folds = [(girth + slack + rng.uniform(0, 4), x) for x in np.linspace(cuff, FOREARM_MM, 6)[2:]]
            sleeve = [(20, cuff), (at_cuff, cuff), (at_cuff + 1, cuff + 4), *folds, (0, FOREARM_MM + 35)]
            forearm.append(_limb(sleeve, cloth, print_))
        if rng.random() < 0.2:
            forearm.append(_limb([(25, 18), (31, 19), (32, 36), (26, 37)], random_colour(rng), None))
        upper = _limb([(0, -0.1), (girth + slack, 0), (girth + slack + 8, 1), (0, 1.1)], cloth, print_)
        sleeve_rng = rng.spawn(1)[0]
        if sleeve_rng.random() < SHORT_SLEEVES:
            forearm = [mesh for mesh in forearm if mesh.points[:, 0].max() < FOREARM_MM + 30]
            upper = _short_sleeved(girth, skin, cloth if print_ is None else random_colour(sleeve_rng), sleeve_rng)
        torso = merge([ellipsoid((110, 190, 300), (0, 0, 0), cloth, 14)], print_)
        size = rng.uniform(0.72, 0.9) if rng.random() < 0.25 else rng.uniform(0.9, 1.1)
        curls = rng.uniform(0.7, 1.2) * rng.uniform(0.85, 1.15, 5)
        spread, plumpness = rng.uniform(-0.05, 0.2), rng.uniform(-0.5, 1.8)
        return cls(side, size, skin, skin_texture, curls, spread, plumpness, forearm, upper, torso)

    def other(self) -> "ArmModel":
        return replace(self, side=-self.side)

    def _hand(self, pose: Pose) -> Mesh:
        step = round(pose.closure * CLOSURE_STEPS)
        if (key := (pose.style.name, step)) not in self._hands:
            # The claw varies fully by player. The other grips vary less, so that they still touch the figure.
            curls = self.curls if pose.style is CLAW else self.curls**0.3
            hand = _posed(curls * step / CLOSURE_STEPS, self.spread, pose.style)
            points = hand.points + self.plumpness * hand.normals
            self._hands[key] = replace(hand, points=points, colours=hand.colours * self.skin, texture=self.skin_texture)
        return self._hands[key]

    def reach(self, pose: Pose, shoulder: np.ndarray, elbow_out: float, tag: int = 0) -> list[Instance]:
        """The hand, the forearm's parts (whose origin is the wrist) and the upper arm (whose origin is the elbow).

        `elbow_out` is how far the elbow may stray from the straight line, in mm.
        """
        span = pose.grip - shoulder
        outwards = self.side * np.array([span[1], -span[0], 0]) / max(math.hypot(span[0], span[1]), 1e-9)
        slack = min(max(1.25 - math.hypot(*span) / 750, 0), 1)
        guide = shoulder + span * 0.3 + elbow_out * slack * (outwards - np.array([0, 0, 0.6]))
        guide[2] = max(guide[2], 50)
        body_scale = scaling(self.size, self.side * self.size, self.size)
        bearing = np.arctan2(*(pose.grip - guide)[1::-1]) + pose.yaw
        hand = (
            translation(pose.grip)
            @ rotation(z=bearing)
            @ rotation(y=pose.pitch)
            @ rotation(x=self.side * pose.roll)
            @ body_scale
        )
        hand = hand @ translation(-(pose.style.anchor if pose.anchor is None else pose.anchor))
        # A hand that points steeply down lifts the elbow, since a wrist bends only so far.
        lift = np.array([0, 0, 160 * max(pose.pitch - 0.35, 0) - 40])
        forearm = look_at(hand[:3, 3], hand[:3, 3] + guide - pose.grip + lift) @ body_scale
        elbow = transform_points(forearm, (FOREARM_MM, 0, 0))
        upper = look_at(elbow, shoulder) @ scaling(math.dist(shoulder, elbow) + 1, self.size, self.size)
        hand = hand @ translation(pose.style.anchor - GRIP)
        parts = [(self._hand(pose), hand), *((mesh, forearm) for mesh in self.forearm), (self.upper_arm, upper)]
        return [Instance(mesh, matrix, tag) for mesh, matrix in parts]
