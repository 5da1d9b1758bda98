"""Check the arguments of public functions, so that a wrong one raises `InputError` and not a TypeError deep inside."""

import inspect
import re
import reprlib
from collections.abc import Callable, Mapping
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
from typeguard import CollectionCheckStrategy, TypeCheckError, check_type

from referee.errors import InputError
from referee.media import Frame

P = ParamSpec("P")
R = TypeVar("R")

IMAGE_FORMAT = (
    "Give an array of shape (height, width, 3) and type uint8, in the order blue, green, red, as OpenCV does."
)


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a function to raise `InputError` for any argument that does not match its annotation."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*positional: P.args, **named: P.kwargs) -> R:
        given = signature.bind(*positional, **named)
        for name, value in given.arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                given.arguments[name] = tuple(_check_argument(parameter, one) for one in value)
            elif parameter.annotation is not parameter.empty:
                given.arguments[name] = _check_argument(parameter, value)
        return function(*given.args, **given.kwargs)

    return call


def to_frame(picture: np.ndarray, time: float = 0.0) -> Frame:
    """Copy an image into a frame. The engine keeps frames, and a camera loop often reuses its array."""
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
        raise InputError(f"The picture has the shape {picture.shape} and the type {picture.dtype}. {IMAGE_FORMAT}")
    return Frame.from_picture(picture.copy(), time)


def _check_argument(parameter: inspect.Parameter, value: object) -> Any:
    value = _to_builtin(value)
    if isinstance(value, str | Path) and "\0" in str(value):
        raise InputError(f"`{parameter.name}` cannot be {reprlib.repr(value)}. Leave out the null character.")
    try:
        return check_type(value, parameter.annotation, collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS)
    except TypeCheckError:
        wanted = re.sub(r"\b(?:\w+\.)+", "", inspect.formatannotation(parameter.annotation))
        raise InputError(f"`{parameter.name}` cannot be {reprlib.repr(value)}. Give {wanted}.") from None


def _to_builtin(value: object) -> object:
    """Convert NumPy's numbers, PyAV's fractions and other libraries' paths to the types in the annotations."""
    match value:
        case bool() | np.bool_():
            return bool(value)
        case Integral():
            return int(value)
        case Real():
            return float(value)
        case PathLike():
            return Path(value)
        case Mapping():
            return {key: _to_builtin(item) for key, item in value.items()}
    return value
