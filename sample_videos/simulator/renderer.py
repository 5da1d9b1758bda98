"""Draws placed meshes with OpenGL. Mesa's software driver is enough."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any
from weakref import WeakKeyDictionary

import moderngl
import numpy as np
from numpy.random import Generator

from .meshes import Instance, Mesh, normalised, rotation, transform_points, translation

#: On Linux, EGL renders without a screen.
BACK_END: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
NEAR_MM, FAR_MM = 30.0, 6000.0
#: Each pixel of a 2 x 2 block samples another time in the exposure, so averaging the block gives motion blur.
EXPOSURE_SAMPLES = 4
#: The index of the exposure sample in which an instance is drawn, or ALL_SAMPLES, and that instance.
TimedInstance = tuple[int, Instance]
ALL_SAMPLES = -1

VERTEX = """
#version 330
uniform mat4 view, model;
uniform vec3 eye, sun, tint, slope;
uniform float ambient, fill, gloss;
in vec3 point, normal, colour;
in vec2 uv;
out vec3 lit, shine;
out vec2 at;
void main() {
    vec3 world = (model * vec4(point, 1)).xyz, towards = normalize(eye - world);
    vec3 n = normalize(transpose(inverse(mat3(model))) * normal);
    vec3 light = tint * max(1 + dot(slope, world), 0.2);
    lit = colour * light * (ambient * (0.75 + 0.25 * n.z) + (1 - ambient) * max(dot(n, sun), 0) / max(sun.z, 0.7));
    lit = mix(lit, colour * light * (0.7 + 0.35 * abs(dot(n, towards))), fill);
    shine = light * gloss * pow(max(dot(n, normalize(sun + towards)), 0), 30);
    at = uv;
    gl_Position = view * vec4(world, 1);
}
"""
FRAGMENT = """
#version 330
uniform sampler2D image;
uniform int moment;
uniform vec4 flat_colour;
in vec3 lit, shine;
in vec2 at;
out vec4 pixel;
void main() {
    if (moment >= 0 && (int(gl_FragCoord.x) & 1) + 2 * (int(gl_FragCoord.y) & 1) != moment) discard;
#if TEXTURED
    vec4 paint = texture(image, at);
    if (paint.a < 0.5) discard;
#else
    vec4 paint = vec4(1);
#endif
    pixel = flat_colour.a > 0 ? flat_colour : vec4(paint.rgb * lit + shine, 1);
}
"""


@dataclass(frozen=True)
class PinholeCamera:
    """A pinhole camera aimed at `target`. Tilt is from the vertical, in radians; at roll 0, +y is up in the picture."""

    size_wh: tuple[int, int]
    px_per_mm: float
    distance: float
    tilt: float = 0.0
    roll: float = 0.0
    target: tuple[float, float] = (0.0, 0.0)

    @cached_property
    def pose(self) -> np.ndarray:
        return (
            translation((*self.target, 0))
            @ rotation(x=self.tilt)
            @ rotation(z=self.roll)
            @ translation((0, 0, self.distance))
        )

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(self.pose)

    @property
    def matrix(self) -> np.ndarray:
        """World to clip space, with y down so that rows are read top first."""
        x, y = 2 * self.px_per_mm * self.distance / np.array(self.size_wh)
        depth = np.array([FAR_MM + NEAR_MM, 2 * FAR_MM * NEAR_MM]) / (NEAR_MM - FAR_MM)
        return np.array([[x, 0, 0, 0], [0, -y, 0, 0], [0, 0, *depth], [0, 0, -1, 0]]) @ self._inverse

    def scale_at(self, points: np.ndarray) -> np.ndarray:
        """Pixels a millimetre at (..., 3) points."""
        return self.px_per_mm * self.distance / np.maximum(-transform_points(self._inverse, points)[..., 2], 1)

    def project(self, points: np.ndarray) -> np.ndarray:
        seen = transform_points(self._inverse, points)[..., :2] * (1, -1)
        return seen * self.scale_at(points)[..., None] + np.array(self.size_wh) / 2

    def sees(self, point: np.ndarray, margin_mm: float = 0) -> bool:
        """Whether a point is that far inside the picture. A negative margin reaches outside it."""
        pixel, margin = self.project(point), margin_mm * self.scale_at(point)
        return bool((pixel > margin).all() and (pixel < np.array(self.size_wh) - margin).all())

    def on_table(self, pixel: np.ndarray) -> np.ndarray:
        """The point of the table seen at a pixel; above the horizon, a far one."""
        x, y = (pixel - np.array(self.size_wh) / 2) / self.px_per_mm
        eye, ray = self.pose[:3, 3], self.pose[:3, :3] @ (x, -y, -self.distance)
        return (eye + ray * eye[2] / max(-ray[2], eye[2] / 4)) * (1, 1, 0)


@dataclass(frozen=True)
class Light:
    """`slope` is the change in brightness a millimetre along x, y and z. `fill` comes from the camera's side."""

    sun: tuple[float, ...]
    tint: tuple[float, ...]
    slope: tuple[float, ...]
    ambient: float
    shadow: float
    fill: float = 0.0

    @classmethod
    def random(cls, rng: Generator) -> "Light":
        warmth, ambient = rng.uniform(-0.08, 0.16), rng.uniform(0.4, 0.85)
        tint = rng.uniform(0.85, 1.05) * np.array([1 - max(warmth, 0) * 1.6, 1 - abs(warmth) * 0.6, 1 + min(warmth, 0)])
        sun = normalised(np.array([*rng.normal(0, 0.5, 2), 1]))
        return cls(
            tuple(sun), tuple(tint), (*rng.normal(0, 3e-4, 2), 0), ambient, (1 - ambient) * rng.uniform(0.2, 0.9)
        )


@cache
def _context() -> Any:
    context = moderngl.create_context(standalone=True, **BACK_END)
    context.gc_mode = "auto"
    return context


class Renderer:
    """Pictures of one size, in three layers: the table, what is still, what moves. Only changed layers are redrawn."""

    def __init__(self, size_wh: tuple[int, int]) -> None:
        self._gl = gl = _context()
        self._size_wh = size_wh
        self._table, self._still, self._frame = (
            gl.framebuffer(gl.renderbuffer(size_wh), gl.depth_renderbuffer(size_wh)) for _ in range(3)
        )
        sources = [FRAGMENT.replace("TEXTURED", str(textured)) for textured in (0, 1)]
        self._programs = [gl.program(vertex_shader=VERTEX, fragment_shader=source) for source in sources]
        self._loaded: WeakKeyDictionary[Mesh, tuple[Any, Any]] = WeakKeyDictionary()
        self._setting: tuple[Instance | tuple[Instance, ...], PinholeCamera, Light] | None = None
        self._stills: list[tuple[Mesh, bytes]] | None = None

    def picture(
        self,
        table: Instance | tuple[Instance, ...],
        still: Sequence[Instance],
        moving: Sequence[TimedInstance],
        camera: PinholeCamera,
        light: Light,
    ) -> np.ndarray:
        """An (h, w, 4) BGRA picture. Several tables are drawn one over another."""
        self._set(eye=camera.pose[:3, 3], sun=light.sun, tint=light.tint, slope=light.slope, ambient=light.ambient)
        self._set(fill=light.fill)
        if self._setting != (table, camera, light):
            self._setting, self._stills = (table, camera, light), None
            self._table.use()
            self._table.clear(0.12, 0.13, 0.15)
            self._layer(
                [(ALL_SAMPLES, part) for part in (table if isinstance(table, tuple) else [table])], camera, light
            )
        if self._stills != (stills := [(thing.mesh, thing.matrix.tobytes()) for thing in still]):
            self._stills = stills
            self._gl.copy_framebuffer(self._still, self._table)
            self._still.use()
            self._layer([(ALL_SAMPLES, thing) for thing in still], camera, light)
        if not moving:
            return self._read(self._still)
        self._gl.copy_framebuffer(self._frame, self._still)
        self._frame.use()
        self._layer(moving, camera, light)
        return self._read(self._frame)

    def _layer(self, things: Sequence[TimedInstance], camera: PinholeCamera, light: Light) -> None:
        view, solids = camera.matrix, [(moment, thing) for moment, thing in things if not thing.flat]
        self._set(view=view.T.ravel(), flat_colour=(0, 0, 0, 0))
        self._gl.enable_only(moderngl.NOTHING)
        self._draw([(moment, thing) for moment, thing in things if thing.flat])
        self._gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._draw(solids)
        # Shadows are the solids projected onto the table, all at one depth so that no pixel is darkened twice.
        squash = np.eye(4)
        squash[:3, 2] = -light.sun[0] / light.sun[2], -light.sun[1] / light.sun[2], 0
        shadow = view @ squash
        shadow[2] = shadow[3] * (1 - 2**-11)
        self._gl.enable(moderngl.BLEND)
        self._set(view=shadow.T.ravel(), flat_colour=(0, 0, 0, light.shadow))
        self._draw(solids, textured=False)

    def tags(self, things: Sequence[Instance], camera: PinholeCamera) -> np.ndarray:
        """Render the (h, w) label map, with the tag of the instance that is visible at each pixel."""
        self._frame.use()
        self._frame.clear()
        self._set(view=camera.matrix.T.ravel())
        for thing in sorted(things, key=lambda thing: not thing.flat):
            self._gl.enable_only(moderngl.NOTHING if thing.flat else moderngl.DEPTH_TEST)
            self._set(flat_colour=(thing.tag / 255, 0, 0, 1))
            self._draw([(ALL_SAMPLES, thing)], textured=False)
        return self._read(self._frame)[..., 0]

    def _read(self, layer: Any) -> np.ndarray:
        return np.frombuffer(layer.read(components=4), np.uint8).reshape(*self._size_wh[::-1], 4)

    def _set(self, **uniforms: Any) -> None:
        for program in self._programs:
            for name, value in uniforms.items():
                program[name].value = value if np.isscalar(value) else tuple(value)

    def _draw(self, things: Sequence[TimedInstance], textured: bool = True) -> None:
        for moment, thing in things:
            arrays, texture = self._load(thing.mesh)
            array = arrays[textured and texture is not None]
            if texture is not None:
                texture.use()
            self._gl.front_face = "ccw" if thing.mirrored else "cw"
            array.program["model"].write(thing.matrix.T.astype("f4").tobytes())
            array.program["moment"].value = moment
            array.program["gloss"].value = thing.mesh.gloss
            array.render()

    def _load(self, mesh: Mesh) -> tuple[Any, Any]:
        if mesh not in self._loaded:
            gl, texture = self._gl, None
            vertices = gl.buffer(np.c_[mesh.points, mesh.normals, mesh.colours, mesh.uv].astype("f4").tobytes())
            faces = gl.buffer(mesh.faces.astype("i4").tobytes())
            layouts = [("3f 3f 3f 8x", "point", "normal", "colour"), ("3f 3f 3f 2f", "point", "normal", "colour", "uv")]
            arrays = [
                gl.vertex_array(program, [(vertices, *layout)], faces)
                for program, layout in zip(self._programs, layouts, strict=True)
            ]
            if mesh.texture is not None:
                height, width, channels = mesh.texture.shape
                texture = gl.texture((width, height), channels, mesh.texture.tobytes())
                texture.build_mipmaps(max_level=3)
                texture.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
            self._loaded[mesh] = arrays, texture
        return self._loaded[mesh]
