"""Replaces attributes of PyTorch's, and puts them back."""

import sys
from collections.abc import Callable
from typing import Any


def _rebind(name: str, old: Any, new: Any) -> None:
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("torch.") and getattr(module, "__dict__", {}).get(name) is old:
            setattr(module, name, new)


class Patches:
    def __init__(self) -> None:
        self._undo: list[Callable[[], None]] = []

    def attribute(self, owner: Any, name: str, new: Any) -> None:
        old = vars(owner)[name]
        setattr(owner, name, new)
        self._undo.append(lambda: setattr(owner, name, old))

    def function(self, old: Any, new: Any) -> None:
        """In each of PyTorch's modules that has imported it, or does before `undo`."""
        _rebind(old.__name__, old, new)
        self._undo.append(lambda: _rebind(old.__name__, new, old))

    def undo(self) -> None:
        while self._undo:
            self._undo.pop()()
