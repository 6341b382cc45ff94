"""What ecokern raises and warns."""

import warnings
from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """An argument or a file breaks a rule, or asks for more than a stated limit."""

    __module__ = "ecokern"


class EcokernWarning(UserWarning):
    """A result stands, but something about it should be known."""

    __module__ = "ecokern"


class MissingExtraError(ImportError):
    """A feature needs an optional dependency that is not installed."""


def announce(source: object, set_aside: list[str]) -> None:
    """Warn the caller of a public function of what it did not use."""
    if set_aside:
        warnings.warn(f"{source}: set aside {'; '.join(set_aside)}", EcokernWarning, stacklevel=3)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise MissingExtraError(f'this needs {package}: pip install "ecokern[{extra}]"') from error
