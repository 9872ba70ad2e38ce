"""Lets `interp` drive a handler that was made for PyTorch's `sympy_interp`."""

from collections.abc import Callable
from typing import Any

import sympy
import torch

_DTYPES = {bool: torch.bool, int: torch.int64, float: torch.float64}
_ROUNDINGS = ("floor_to_int", "ceil_to_int", "trunc_to_int", "round_to_int")
# `sympy_interp` never calls these, so a method of such a name, if any, need not mean our op.
_EXPANDED = {"neg", "clean_div", "ceildiv", "trunc_div", "trunc_mod", "lshift", "rshift"}
_NOT_OFFERED = _EXPANDED | {"bitwise_not", "lazy", "otherwise", "symbol"}


class PyTorchHandler:
    """Passes dtypes, SymPy constants and pairs where PyTorch's protocol has them."""

    def __init__(self, handler: Any) -> None:
        self._handler = handler

    def constant(self, value: bool | int | float) -> Any:
        return self._handler.constant(sympy.sympify(value), _DTYPES[type(value)])

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name in _NOT_OFFERED:
            raise AttributeError(name)
        # PyTorch's `mod` is for operands that are not negative.
        renamed = {"to_float": "to_dtype", "mod": "python_mod"}.get(name, name)
        method: Callable[..., Any] = getattr(self._handler, renamed, None) or getattr(
            self._handler, name
        )
        if name == "to_float":
            return lambda value: method(value, torch.float64)
        if name in _ROUNDINGS:
            return lambda value: method(value, torch.int64)
        if name == "piecewise":
            pair = self._handler.expr_cond_pair
            return lambda *operands: method(*map(pair, operands[::2], operands[1::2]))
        return method
