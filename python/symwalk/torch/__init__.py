"""Speeds up `torch.compile` by answering its questions about sizes and indices."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import torch

from ..errors import ArgumentError, UnsupportedError
from .report import Disagreement, Summary, Usage

if TYPE_CHECKING:
    from .hook import Hook

__all__ = [
    "Disagreement",
    "Summary",
    "Usage",
    "disable",
    "enable",
    "enabled",
    "is_enabled",
    "summary",
]

TESTED_VERSION = "2.13"

# PyTorch's functions are the process's, so there can be just one hook in them.
_active: "Hook | None" = None
_latest = Summary()


def enable(*, check: bool = False) -> None:
    """Hooks symwalk into PyTorch, for what is compiled from now on.

    With `check`, PyTorch answers each question too, and `summary()` lists any disagreement.
    """
    global _active, _latest
    if _active is not None:
        if _active.check != check:
            raise ArgumentError(f"the hook is already enabled with check={_active.check}")
        return
    if str(torch.__version__).split(".")[:2] != TESTED_VERSION.split("."):
        raise UnsupportedError(
            f"symwalk.torch replaces private functions of PyTorch {TESTED_VERSION}, and is not "
            f"tested with {torch.__version__}; nothing was changed"
        )
    from .hook import Hook

    hook = Hook(check)
    try:
        hook.install()
    except BaseException:
        hook.uninstall()
        raise
    _active, _latest = hook, hook.summary


def disable() -> None:
    """Puts PyTorch's functions back. What was compiled stays valid."""
    global _active
    if _active is not None:
        _active.uninstall()
        _active = None


def is_enabled() -> bool:
    return _active is not None


@contextlib.contextmanager
def enabled(*, check: bool = False) -> Iterator[Summary]:
    """`enable` for a `with` block. A model is compiled at its first call, so put that in it."""
    was_enabled = is_enabled()
    enable(check=check)
    try:
        yield _latest
    finally:
        if not was_enabled:
            disable()


def summary() -> Summary:
    """The calls and time since the hook was last enabled."""
    return _latest
