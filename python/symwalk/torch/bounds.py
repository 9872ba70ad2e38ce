"""PyTorch's `bound_sympy`."""

from collections.abc import Mapping
from typing import Any

import torch

from .._core import Converter, range_of
from .ranges import ends_of, to_value_ranges


def ambient_ranges() -> Mapping[Any, Any]:
    """The ranges of the ShapeEnv that is being traced, which `bound_sympy` falls back on."""
    context = torch._guards.TracingContext.try_get()
    env = context and context.fake_mode and context.fake_mode.shape_env
    ranges: Mapping[Any, Any] = env.var_to_range if env else {}
    return ranges


def bound(converter: Converter, expr: Any, ranges: Mapping[Any, Any] | None) -> Any:
    converted = converter.from_sympy(expr)
    given = ranges or {}
    ambient = ambient_ranges()
    ends = {
        name: ends_of(symbol, given[symbol] if symbol in given else ambient.get(symbol))
        for name, symbol in converter.leaves(converted).items()
    }
    return to_value_ranges(range_of(converted, ends))
