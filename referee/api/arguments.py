"""Refuses a wrong argument at the call, before it can become a TypeError deep inside."""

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

PICTURE = "Give an array of shape (height, width, 3) and type uint8, in the order blue, green, red, as OpenCV does."


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """The function, raising `InputError` for any argument that does not fit its annotation."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*positional: P.args, **named: P.kwargs) -> R:
        given = signature.bind(*positional, **named)
        for name, value in given.arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                given.arguments[name] = tuple(_fitting(parameter, one) for one in value)
            elif parameter.annotation is not parameter.empty:
                given.arguments[name] = _fitting(parameter, value)
        return function(*given.args, **given.kwargs)

    return call


def frame_of(picture: np.ndarray, time: float = 0.0) -> Frame:
    """With pixels of its own: the engine keeps frames, and a camera's loop often fills the same array again."""
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
        raise InputError(f"The picture has the shape {picture.shape} and the type {picture.dtype}. {PICTURE}")
    return Frame.from_picture(picture.copy(), time)


def _fitting(parameter: inspect.Parameter, value: object) -> Any:
    value = _plain(value)
    if isinstance(value, str | Path) and "\0" in str(value):
        raise InputError(f"`{parameter.name}` cannot be {reprlib.repr(value)}. Leave out the null character.")
    try:
        return check_type(value, parameter.annotation, collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS)
    except TypeCheckError:
        wanted = re.sub(r"\b(?:\w+\.)+", "", inspect.formatannotation(parameter.annotation))
        raise InputError(f"`{parameter.name}` cannot be {reprlib.repr(value)}. Give {wanted}.") from None


def _plain(value: object) -> object:
    """NumPy's numbers, PyAV's fractions and other libraries' paths, as the types that the annotations name."""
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
            return {key: _plain(item) for key, item in value.items()}
    return value
