"""What ecokern raises and warns."""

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


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise MissingExtraError(f'this needs {package}: pip install "ecokern[{extra}]"') from error
