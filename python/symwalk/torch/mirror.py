"""Keeps an Analyzer in step with one of PyTorch's ShapeEnvs."""

from collections.abc import Iterator
from typing import Any

from torch.utils._sympy.singleton_int import SingletonInt

from .._core import Analyzer, Converter, Expr
from ..errors import Error, UnsupportedError
from .dialects import IntegerDialect
from .premises import Premises
from .ranges import Ends, ends_of


def _is_backed(env: Any, expr: Any) -> bool:
    return bool(expr.free_symbols <= env.backed_var_to_val.keys())


class Mirror:
    """The ranges, guards and run-time assertions of a ShapeEnv, each sent once.

    It holds no reference to the ShapeEnv, so that it may live exactly as long.
    """

    def __init__(self, whole: "Mirror | None" = None) -> None:
        """With `whole`, this is its part that leaves out what is asserted of data."""
        self._takes_data = whole is None
        self._without_data: Mirror | None = None
        self.converter: Converter = whole.converter if whole else Converter(IntegerDialect())
        self._no_facts = self.converter.analyzer()
        #: Answers that stand until the ShapeEnv learns something.
        self.answers: dict[Any, Any] = {}
        #: Each expression that was found to equal another, which PyTorch then did not guard on.
        self.conclusions: dict[Any, Any] = whole.conclusions if whole else {}
        self._replacements: dict[Any, Any] = {}
        self._results: dict[Any, Any] = {}
        self._results_version = 0, 0
        self._start_over()

    def results(self, env: Any) -> dict[Any, Any]:
        """A store for results that more knowledge could improve but never falsify. Unlike
        `answers` it needs no `update`."""
        version = len(env.guards), env._replacements_version_counter
        if version != self._results_version:
            self._results, self._results_version = {}, version
        return self._results

    def _start_over(self) -> None:
        self.analyzer: Analyzer = self.converter.analyzer()
        self.answers.clear()
        self._var_to_range: dict[Any, Any] = {}
        self._bounds: dict[Any, tuple[str, Ends]] = {}
        self._facts: list[tuple[Expr, set[str]]] = []
        self._in_facts: set[Any] = set()
        self._guard_count = 0
        self._assertion_counts: dict[Any, int] = {}
        self._assertion_total = 0

    def read(self, env: Any, expr: Any) -> tuple[Expr, dict[str, Any]]:
        """The expression after the ShapeEnv's replacements, and its symbols by name."""
        converted = self.converter.from_sympy(expr)
        symbols = self.converter.leaves(converted)
        if not env.replacements.keys().isdisjoint(symbols.values()):
            converted = self.converter.from_sympy(env.replace(expr))
            symbols = self.converter.leaves(converted)
        for symbol in symbols.values():
            if isinstance(env.backed_var_to_val.get(symbol), SingletonInt):
                raise UnsupportedError(f"{symbol} is a ragged size, and no integer")
        return converted, symbols

    def read_facts(self, env: Any, facts: tuple[Any, ...]) -> Iterator[tuple[Expr, set[str]]]:
        """Those of a caller's facts that can be read, each with the names of its symbols."""
        known = self.results(env)
        for fact in facts:
            if id(fact) not in known:
                try:
                    known[id(fact)] = fact, self._reduced(self.read(env, fact)[0])
                except Error:
                    known[id(fact)] = fact, None
            if (found := known[id(fact)][1]) is not None:
                yield found

    def _reduced(self, fact: Expr) -> tuple[Expr, set[str]]:
        """PyTorch cancels the terms that both sides of a fact have, and so may drop a symbol."""
        reduced = self._no_facts.simplify(fact)
        return reduced, set(self.converter.leaves(reduced))

    def read_bounded(self, env: Any, expr: Any) -> tuple[Expr, dict[str, Any]]:
        """`read`, for a question to `analyzer`."""
        converted, symbols = self.read(env, expr)
        for name, symbol in symbols.items():
            if symbol not in self._bounds:
                self._bound(name, symbol, ends_of(symbol, env.var_to_range.get(symbol)))
        return converted, symbols

    def updated_for(self, env: Any, expr: Any) -> "Mirror":
        """The Mirror to ask about `expr`.

        `u < n` and `u >= 9` imply `n >= 10`, but no guard says so, and the assertions may be in a
        branch that is not taken. So they have no say in a question on input sizes alone.
        """
        mirror = self
        if env.num_deferred_runtime_asserts and _is_backed(env, expr):
            mirror = self._without_data = self._without_data or Mirror(self)
        mirror._update(env)
        return mirror

    def _update(self, env: Any) -> None:
        """Takes in what is new. PyTorch writes to these dictionaries from many places and keeps no
        version of them, but comparing one with its copy only compares addresses."""
        if env.replacements != self._replacements:
            old, self._replacements = self._replacements, dict(env.replacements)
            self.answers.clear()
            # A fact is stated after the replacements of its time, so it may have to be restated.
            if any(self._replacements.get(symbol) is not old[symbol] for symbol in old) or (
                not self._in_facts.isdisjoint(self._replacements)
            ):
                self._start_over()
        if len(env.guards) < self._guard_count:
            self._start_over()
        if env.var_to_range != self._var_to_range:
            self._update_ranges(env.var_to_range)
        for fact in self._new_facts(env):
            self.answers.clear()
            try:
                converted, symbols = self.read_bounded(env, fact)
            except Error:
                # PyTorch uses a fact only where it finds its very text, and such a question is
                # passed back to it.
                continue
            self.analyzer.assume(converted)
            self._facts.append(self._reduced(converted))
            self._in_facts.update(symbols.values())

    def _bound(self, name: str, symbol: Any, ends: Ends) -> None:
        self.analyzer.bound({name: ends})
        self._bounds[symbol] = name, ends

    def _update_ranges(self, var_to_range: dict[Any, Any]) -> None:
        for symbol, (name, (old_lo, old_hi)) in list(self._bounds.items()):
            declared = var_to_range.get(symbol)
            if declared is self._var_to_range.get(symbol):
                continue
            self.answers.clear()
            lo, hi = ends_of(symbol, declared)
            if (old_lo is not None and (lo is None or lo < old_lo)) or (
                old_hi is not None and (hi is None or hi > old_hi)
            ):
                self._start_over()
                break
            self._bound(name, symbol, (lo, hi))
        self._var_to_range = dict(var_to_range)

    def _new_facts(self, env: Any) -> Iterator[Any]:
        while self._guard_count < len(env.guards):
            self._guard_count += 1
            yield env.guards[self._guard_count - 1].expr
        if env.num_deferred_runtime_asserts != self._assertion_total:
            self._assertion_total = env.num_deferred_runtime_asserts
            for key, assertions in list(env.deferred_runtime_asserts.items()):
                known = self._assertion_counts.get(key, 0)
                if known < len(assertions):
                    self._assertion_counts[key] = len(assertions)
                    for assertion in assertions[known:]:
                        if self._takes_data or _is_backed(env, assertion.expr):
                            yield assertion.expr

    def premises(self, symbols: dict[str, Any]) -> Premises:
        """What PyTorch itself would use for a question on these symbols: their ranges, and the
        facts whose text could occur in it."""
        return Premises(
            {name: self._bounds[symbol][1] for name, symbol in symbols.items()},
            [fact for fact, used in self._facts if used <= symbols.keys()],
        )
