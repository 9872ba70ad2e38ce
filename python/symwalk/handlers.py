"""Walks an expression with a handler that is written in Python."""

import inspect
from collections.abc import Mapping
from typing import Any

from . import _core


def _is_for_pytorch(handler: Any) -> bool:
    """PyTorch's handlers are the ones whose `constant` needs a dtype as well."""
    try:
        inspect.signature(handler.constant).bind(0)
    except TypeError:
        return True
    except ValueError:  # A built-in, such as `str`, which shows no signature.
        pass
    return False


def interp(handler: Any, env: Mapping[Any, Any], expr: _core.Expr) -> Any:
    """Gives each node to the handler's method of its op's name, operands first.

    A shared subexpression is visited once. An op with no method is expanded into others, or goes
    to `handler.otherwise(name, *operands)`. A constant goes to `handler.constant(value)`, and a
    symbol that `env` lacks to `handler.symbol(symbol)`. The ops listed in `handler.lazy` receive
    their operands as callables. A handler made for PyTorch's `sympy_interp` works as it is.
    """
    if _is_for_pytorch(handler):
        from .torch.handlers import PyTorchHandler

        handler = PyTorchHandler(handler)
    return _core.walk(handler, env, expr)
