"""What programs may rely on. `python tests/surface.py` prints it as JSON, for a release's folder of fixtures."""

import dataclasses
import inspect
import json
from enum import Enum
from importlib import import_module

import typer

from referee.cli import app


def parameters(function):
    """Each name, after its place if it may be given by that, and with whether it must be given."""
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        yield f"({parameter.name})"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"({place}: {parameter.name})"
        if parameter.default is not parameter.empty:
            yield f"({parameter.name}=)"


def members(thing):
    if inspect.isfunction(thing):
        yield from parameters(thing)
    elif inspect.isclass(thing) and issubclass(thing, Enum):
        yield from (f".{member.name}={member.value}" for member in thing)
    elif inspect.isclass(thing) and not issubclass(thing, Exception):
        yield from parameters(thing)
        fields = [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
        yield from (f".{name}" for name in sorted({*fields, *dir(thing)}) if not name.startswith("_"))


def surface():
    modules = map(import_module, ("referee", "referee.rules", "referee.record"))
    names = {f"{module.__name__}.{name}": getattr(module, name) for module in modules for name in module.__all__}
    commands = typer.main.get_command(app).commands
    return {name: list(members(thing)) for name, thing in names.items()} | {
        f"referee {name}": [flag for option in command.params for flag in option.opts if flag.startswith("-")]
        for name, command in commands.items()
    }


if __name__ == "__main__":
    print("{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(parts)}" for name, parts in surface().items()) + "\n}")
