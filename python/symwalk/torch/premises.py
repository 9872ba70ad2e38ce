"""Shows that a question has no one answer."""

import contextlib
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._core import Analyzer, Expr, ops
from ..errors import UndefinedError
from .ranges import Ends


def _near_an_end(ends: Ends, distance: int) -> int:
    lo, hi = ends
    if lo is None:
        return distance - 1 if hi is None else hi - distance
    return lo + distance if hi is None else min(lo + distance, hi)


class Premises(NamedTuple):
    """A range for each symbol of a question, and facts of those symbols."""

    ranges: dict[str, Ends]
    facts: list[Expr]

    def analyzer(self) -> Analyzer:
        return Analyzer(self.ranges, self.facts)

    def allow_two_values(self, expr: Expr) -> bool:
        """Whether two points were found at which `expr` differs."""
        seen: set[Any] = set()
        admits = ops.and_(True, True, *self.facts)
        for point in self._guesses():
            with contextlib.suppress(UndefinedError):
                if admits.evaluate(point):
                    seen.add(expr.evaluate(point))
            if len(seen) > 1:
                return True
        analyzer = self.analyzer()
        if not seen:
            first = analyzer.counterexample(expr != expr)
            if first is None:
                return False
            seen.add(expr.evaluate(first))
        return analyzer.counterexample(expr == seen.pop()) is not None

    def _guesses(self) -> Iterator[dict[str, int]]:
        """Most questions are settled by these, which cost far less than a search."""
        for distance in (0, 1, 1000):
            yield {name: _near_an_end(ends, distance) for name, ends in self.ranges.items()}
        chooser = random.Random(0)
        for reach in (4, 64):
            yield {n: _near_an_end(e, chooser.randrange(reach)) for n, e in self.ranges.items()}
        # PyTorch compares sizes with the largest `int64_t`.
        yield {name: _near_an_end(ends, 1 << 70) for name, ends in self.ranges.items()}
