"""Between PyTorch's ValueRanges and ours."""

import functools
from collections.abc import Callable
from typing import Any

import sympy
from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.value_ranges import ValueRanges

from .._core import Range
from ..errors import UnsupportedError

Ends = tuple[int | None, int | None]


def ends_of(symbol: Any, declared: Any = None) -> Ends:
    """A symbol's ValueRanges, or else what its own assumptions say. PyTorch lets the range overrule
    them: a size is always called positive, and with `backed_size_oblivious` it may be 0."""
    if declared is None:
        return 1 if symbol.is_positive else 0 if symbol.is_nonnegative else None, None
    if not declared.is_int:
        raise UnsupportedError(f"the range of {symbol} is not of integers")
    lo, hi = (end.p if end.is_Integer else None for end in (declared.lower, declared.upper))
    return lo, hi


@functools.lru_cache(1024, typed=True)
def _between(lo: int | None, hi: int | None) -> Any:
    return ValueRanges(
        -int_oo if lo is None else sympy.S(lo), int_oo if hi is None else sympy.S(hi)
    )


def to_value_ranges(found: Range) -> Any:
    if found.empty:
        raise UnsupportedError("PyTorch has no empty range")
    return _between(*found)


def quick_meet(meet: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """`ValueRanges.__and__`, without SymPy's Min and Max where the ends are integers."""

    def quick(a: Any, b: Any) -> Any:
        if a.is_int and b.is_int:
            lo = max((end.p for end in (a.lower, b.lower) if end.is_Integer), default=None)
            hi = min((end.p for end in (a.upper, b.upper) if end.is_Integer), default=None)
            only_infinity = any(r.lower is r.upper and not r.lower.is_Integer for r in (a, b))
            if not only_infinity and (lo is None or hi is None or lo <= hi):
                return _between(lo, hi)
        return meet(a, b)

    return quick
