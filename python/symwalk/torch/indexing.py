"""Simplifies Inductor's index expressions, and finds their strides."""

import functools
from collections.abc import Mapping
from typing import Any

import sympy
from torch.utils._sympy.functions import FloorDiv, ModularIndexing
from torch.utils._sympy.symbol import SymT, symbol_is_type

from .._core import Analyzer, Converter, Expr, cost_of
from ..errors import UnsupportedError
from .bounds import bound
from .dialects import BoundsDialect, IndexDialect, StrideDialect
from .ranges import Ends, ends_of

_SIZES = (SymT.SIZE, SymT.UNBACKED_INT, SymT.PRECOMPUTED_SIZE, SymT.FLOAT, SymT.UNBACKED_FLOAT)


@functools.lru_cache(4096)
def _is_size(symbol: Any) -> bool:
    return bool(symbol_is_type(symbol, _SIZES))


class Indices:
    """Holds converted expressions and no facts, so it may serve any graph."""

    def __init__(self) -> None:
        self.converter = Converter(IndexDialect(_is_size))
        self.bounds = Converter(BoundsDialect())
        self.strides = Converter(StrideDialect())

    def simplify(self, sizevars: Any, index: Any, var_ranges: Mapping[Any, Any]) -> Any:
        """`SizeVarAllocator._simplify_with_ranges`."""
        index = sizevars.simplify(index)
        converted = self.converter.from_sympy(index)
        leaves = self.converter.leaves(converted)
        # Divisions of loop variables inside other calls, such as Min, are simplified one by one.
        inner = {
            division: sizevars.simplify_with_ranges(division, var_ranges)
            for call in leaves.values()
            if not call.is_Symbol
            for division in call.atoms(FloorDiv, ModularIndexing)
            if not all(map(_is_size, division.free_symbols))
        }
        if cost_of(converted)[0] > 0:
            analyzer = self._analyzer(sizevars, leaves, var_ranges)
            simpler = analyzer.expand(converted)
            if not simpler.same_as(converted):
                written = sizevars.simplify(self.converter.to_sympy(simpler))
                index = self._for_c(analyzer, written, index.atoms(ModularIndexing))
        return sizevars.simplify(index.xreplace(inner)) if inner else index

    def _analyzer(
        self, sizevars: Any, leaves: dict[str, Any], var_ranges: Mapping[Any, Any]
    ) -> Analyzer:
        analyzer = self.converter.analyzer()
        leaves = dict(leaves)
        for name, leaf in list(leaves.items()):
            if leaf in var_ranges:
                extent = self.converter.from_sympy(sizevars.simplify(var_ranges[leaf]))
                leaves.update(self.converter.leaves(extent))
                analyzer.assume(self.converter.from_sympy(leaf) < extent)
        known = sizevars.shape_env.var_to_range
        analyzer.bound({name: self._ends(leaf, known) for name, leaf in leaves.items()})
        return analyzer

    def _ends(self, leaf: Any, var_to_range: Mapping[Any, Any]) -> Ends:
        if leaf in var_to_range:
            return ends_of(leaf, var_to_range[leaf])
        if leaf.is_Symbol:
            # Inductor takes any symbol that has no range for a loop variable or a size.
            return ends_of(leaf)[0] or 0, None
        try:
            return ends_of(leaf, bound(self.bounds, leaf, var_to_range))
        except UnsupportedError:
            return ends_of(leaf)

    def _for_c(self, analyzer: Analyzer, expr: Any, given: set[Any]) -> Any:
        """ModularIndexing becomes C's `%`, so any but the `given` must have no negative operand.
        A base that may be negative is raised by whole periods."""
        if expr.is_Atom or expr in given:
            return expr
        args = [self._for_c(analyzer, arg, given) for arg in expr.args]
        if isinstance(expr, ModularIndexing):
            base, divisor, modulus = args
            period = divisor * modulus

            def is_natural(operand: Any) -> bool:
                return analyzer.holds(self.converter.from_sympy(operand) >= 0)

            raised = (sympy.expand(base + count * period) for count in (0, 1, 2, 4))
            args[0] = next(filter(is_natural, raised), None)
            if args[0] is None or not (is_natural(divisor) and is_natural(modulus)):
                raise UnsupportedError(f"an operand of {expr} may be negative")
            # Evaluating it could take the periods out again.
            return expr if tuple(args) == expr.args else ModularIndexing(*args, evaluate=False)
        return expr if tuple(args) == expr.args else expr.func(*args)

    def stride(self, index: Any, variable: Any, lanes: int | None = None) -> Any:
        """`stride_at`, or with `lanes` the stride within one aligned vector."""
        converted = self.strides.from_sympy(index)
        leaves = self.strides.leaves(converted)
        if any(not leaf.is_Symbol and leaf.has(variable) for leaf in leaves.values()):
            raise UnsupportedError(f"{variable} is inside a call that has no stride")
        if variable not in leaves.values():
            return sympy.S.Zero
        analyzer = self.strides.analyzer()
        analyzer.bound({name: ends_of(leaf) for name, leaf in leaves.items()})
        symbol = self.strides.from_sympy(variable)
        found: Expr | None = analyzer.vector_stride(converted, symbol, lanes) if lanes else None
        return self.strides.to_sympy(analyzer.stride(converted, symbol) if found is None else found)

    def size(self) -> int:
        return len(self.converter) + len(self.bounds) + len(self.strides)
