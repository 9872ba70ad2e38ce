"""Answers what a ShapeEnv asks of itself, and simplifies sizes as they are made."""

from collections.abc import Callable, Iterator
from typing import Any

import sympy
import torch
from torch.fx.experimental._size_hinting import _get_unbacked_replacements
from torch.utils._sympy.functions import FloorDiv

from .._core import Analyzer, Expr, cost_of
from ..errors import UndecidedError, UnsupportedError
from .mirror import Mirror
from .premises import Premises
from .ranges import ends_of


def _value(analyzer: Analyzer, expr: Expr, premises: Callable[[], Premises]) -> Any:
    """The one value of `expr`, or None if it takes two values under all that PyTorch would use.

    No sound answer of PyTorch's is lost so, since anything in between is left for it to try.
    """
    if expr.type is bool:
        if (verdict := analyzer.prove(expr)) is not None:
            return sympy.true if verdict else sympy.false
    else:
        lo, hi = analyzer.range(expr)
        if lo is not None and lo == hi:
            return sympy.Integer(lo)
    if not premises().allow_two_values(expr):
        raise UndecidedError("neither proved nor refuted")
    return None


def evaluate_static(mirror: Mirror, env: Any, expr: Any) -> Any:
    """`ShapeEnv._maybe_evaluate_static` under all that the ShapeEnv knows."""
    mirror = mirror.updated_for(env, expr)
    if expr not in mirror.answers:
        converted, symbols = mirror.read_bounded(env, expr)
        mirror.answers[expr] = _value(mirror.analyzer, converted, lambda: mirror.premises(symbols))
        if mirror.answers[expr] is not None:
            mirror.conclusions[expr] = mirror.answers[expr]
    return mirror.answers[expr]


def evaluate_static_under(
    mirror: Mirror, env: Any, expr: Any, axioms: tuple[Any, ...] | None, var_to_range: Any
) -> Any:
    """The same with the caller's facts or ranges in place of the ShapeEnv's. This is how PyTorch
    drops redundant guards, so a guard must not be allowed to prove itself."""
    converted, symbols = mirror.read(env, expr)
    ranges = env.var_to_range if var_to_range is None else dict(var_to_range)
    premises = Premises({name: ends_of(s, ranges.get(s)) for name, s in symbols.items()}, [])
    for fact, used in mirror.read_facts(env, env.get_axioms() if axioms is None else axioms):
        if used <= symbols.keys():
            premises.facts.append(fact)
    value = _value(premises.analyzer(), converted, lambda: premises)
    if value is None and env.divisible and expr.has(FloorDiv):
        raise UndecidedError("PyTorch may know that a division is exact")
    return value


def evaluate_for_simplify(mirror: Mirror, env: Any, expr: Any) -> Any:
    """The same for `ShapeEnv.simplify`, which asks whether `Max(0, b)` or `Max(1, b)` is `b`.

    Guards are printed after that, and `Max(0, b) != 0` must not use itself to become `b != 0`.
    Ranges are safe to use, since they are guarded apart.
    """
    value = evaluate_static(mirror, env, expr)
    if value is sympy.true and evaluate_static_under(mirror, env, expr, (), None) is None:
        raise UndecidedError("only PyTorch's use of the guards is safe here")
    return value


def _size_cost(size: Expr) -> tuple[int, int, bool]:
    """Among equals, a quotient beats a remainder: PyTorch can divide `7*((n + 6) // 7)` by 7."""
    divisions, others, _ = cost_of(size)
    return divisions, others, divisions > 0 and any(term.op == "mod" for term in size.args)


def simplify_size(mirror: Mirror, env: Any, size: Any) -> Any:
    """An equal size with fewer divisions or choices, or else `size` itself.

    This is not done in FloorDiv's constructor: SymPy's caches would carry the result to other
    ShapeEnvs, and a guard that is rebuilt would be folded by its own truth.
    """
    converted = mirror.converter.from_sympy(size)
    if not any(_size_cost(converted)):
        return size
    mirror = mirror.updated_for(env, size)
    key = "size", size
    if key not in mirror.answers:
        converted, symbols = mirror.read_bounded(env, size)
        if not all(symbol in env.backed_var_to_val for symbol in symbols.values()):
            raise UnsupportedError("the size depends on data")
        simpler = mirror.analyzer.expand(converted)
        mirror.answers[key] = size
        # Another symbol may be equal to one of these, and yet be out of the graph's reach.
        if mirror.converter.leaves(simpler).keys() <= symbols.keys():
            if _size_cost(simpler) < _size_cost(converted):
                mirror.answers[key] = mirror.conclusions[size] = mirror.converter.to_sympy(simpler)
    return mirror.answers[key]


def _claims(mirror: Mirror, env: Any) -> Iterator[Any]:
    """The conclusions that a guard could test."""
    for expr, value in list(mirror.conclusions.items()):
        if value is sympy.true or value is sympy.false:
            claim = env.replace(expr if value else sympy.Not(expr))
        else:
            claim = sympy.Eq(env.replace(expr), env.replace(value), evaluate=False)
        if claim.free_symbols and claim.free_symbols <= env.backed_var_to_val.keys():
            yield claim


def conclusions_to_guard(mirror: Mirror, env: Any, symbols: set[Any]) -> Iterator[Any]:
    """The guards that a cached graph of these symbols needs beside PyTorch's.

    A cache entry keeps only the guards on the graph's own symbols. If `a < b` and `b < c` proved
    `a < c` and the graph lacks `b`, then nothing else would keep the entry from other inputs.
    """
    guarded = (guard.expr.free_symbols for guard in env.guards)
    if all(used <= symbols or used.isdisjoint(symbols) for used in guarded):
        return
    yield from (claim for claim in _claims(mirror, env) if claim.free_symbols <= symbols)


def guards_to_leave(mirror: Mirror, env: Any) -> Iterator[Any]:
    """The same for whatever graph is cached once the hook is gone, as a backward graph may be."""
    linked = {frozenset(guard.expr.free_symbols) for guard in env.guards}
    linked = {used for used in linked if len(used) > 1}
    for claim in _claims(mirror, env) if linked else ():
        symbols = claim.free_symbols
        if not all(used <= symbols or used.isdisjoint(symbols) for used in linked):
            yield claim


def optimization_hint(mirror: Mirror, env: Any, expr: Any, fallback: int | None) -> Any:
    """`_optimization_hint_base`: the value at the hints, with a guess for what depends on data."""
    converted = mirror.converter.from_sympy(expr)
    symbols = mirror.converter.leaves(converted)
    guess = torch._inductor.config.unbacked_symint_fallback if fallback is None else fallback
    point = {}
    for name, symbol in symbols.items():
        hint = env.backed_var_to_val.get(symbol, env.var_to_hint_override.get(symbol))
        if symbol in env.replacements or symbol not in env.var_to_range:
            raise UnsupportedError(f"{symbol} stands for something else")
        if hint is None:
            declared = env.var_to_range[symbol]
            hint = max(guess, declared.lower.p) if declared.lower.is_Integer else guess
            hint = min(hint, declared.upper.p) if declared.upper.is_Integer else hint
        elif not isinstance(hint, (int, sympy.Integer)):
            raise UnsupportedError(f"{symbol} has no integer for a hint")
        point[name] = int(hint)
    used = set(symbols.values())
    if not used <= env.backed_var_to_val.keys():
        if any(old.free_symbols <= used for old in _get_unbacked_replacements(env)):
            raise UnsupportedError("PyTorch keeps its guesses in step with an asserted equation")
    return converted.evaluate(point)
