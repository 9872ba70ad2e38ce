"""The checking mode: PyTorch answers too, and both answers are tried at sample points.

Points are evaluated by `value_at` alone, so that no code of symwalk's judges symwalk.
"""

import math
import operator
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import sympy

from .bounds import ambient_ranges
from .report import Disagreement, Summary

Point = dict[Any, int]

_SAMPLES = 12
_MEANINGS: dict[str, Callable[..., Any]] = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow": operator.pow,
    "FloorDiv": operator.floordiv,
    "CleanDiv": operator.floordiv,
    "Mod": operator.mod,
    "PythonMod": operator.mod,
    "ModularIndexing": lambda base, divisor, modulus: base // divisor % modulus,
    "Min": min,
    "Max": max,
    "Identity": lambda value: value,
}


def value_at(expr: Any, point: Point) -> Any:
    """Raises ArithmeticError where the expression is undefined."""
    if expr.is_Symbol:
        return point[expr]
    if expr.is_Integer:
        return expr.p
    operands = [value_at(operand, point) for operand in expr.args]
    if meaning := _MEANINGS.get(type(expr).__name__):
        return meaning(*operands)
    return expr.func(*map(sympy.sympify, operands)) if operands else expr


def _draw(chooser: random.Random, symbol: Any, declared: Any, near: Any) -> int:
    lo: float = 1 if symbol.is_positive else 0 if symbol.is_nonnegative else -math.inf
    hi = math.inf
    if declared is not None:
        lo = declared.lower.p if declared.lower.is_Integer else -math.inf
        hi = declared.upper.p if declared.upper.is_Integer else hi
    centre = int(near) if isinstance(near, (int, sympy.Integer)) else int(min(max(0, lo), hi))
    reach = chooser.choice((0, 2, 20, 200))
    return int(min(max(centre + chooser.randint(-reach, reach), lo), hi))


def _points(
    exprs: Iterable[Any],
    ranges: Mapping[Any, Any],
    hints: Mapping[Any, Any] | None = None,
    facts: Iterable[Any] = (),
) -> Iterator[Point]:
    """Seeded points within the ranges, which satisfy each fact that bears on their symbols."""
    symbols = {symbol for expr in exprs for symbol in expr.free_symbols}
    rest = [(fact, fact.free_symbols) for fact in map(sympy.sympify, facts)]
    bearing = []
    while linked := [(fact, used) for fact, used in rest if used & symbols]:
        rest = [(fact, used) for fact, used in rest if not used & symbols]
        bearing += [fact for fact, _ in linked]
        symbols.update(*(used for _, used in linked))
    ordered = sorted(symbols, key=str)
    chooser = random.Random(0)
    known = hints or {}
    for attempt in range(_SAMPLES):
        point = {s: _draw(chooser, s, ranges.get(s), known.get(s)) for s in ordered}
        # Guards accept few points, but always the hints.
        if attempt % 3 == 0:
            point.update({s: int(known[s]) for s in ordered if s in known})
        try:
            if all(value_at(fact, point) for fact in bearing):
                yield point
        except ArithmeticError:
            continue


def _blame(
    points: Iterable[Point], is_right: Callable[[Any, Point], Any], ours: Any, theirs: Any
) -> str | None:
    finding = None
    for point in points:
        try:
            if ours is not None and not is_right(ours, point):
                return f"symwalk is wrong at {point}"
            if theirs is not None and not is_right(theirs, point):
                finding = finding or f"PyTorch is wrong at {point}"
        except ArithmeticError:
            continue
    return finding


def _facts_of(env: Any) -> list[Any]:
    assertions = (each for group in env.deferred_runtime_asserts.values() for each in group)
    equations = [sympy.Eq(old, new, evaluate=False) for old, new in env.replacements.items()]
    return [each.expr for each in (*env.guards, *assertions)] + equations


def judge_static(ours: Any, theirs: Any, env: Any, expr: Any, **options: Any) -> str | None:
    if ours == theirs:
        return None
    expr = env.replace(expr)
    if options.get("compute_hint"):
        expr = expr.xreplace(env.backed_var_to_val)
    ranges = dict(options.get("var_to_range") or env.var_to_range)
    axioms = options.get("axioms")
    facts = map(env.replace, map(sympy.sympify, _facts_of(env) if axioms is None else axioms))
    points = _points([expr], ranges, env.backed_var_to_val, facts)
    finding = _blame(points, lambda value, at: value_at(expr, at) == value, ours, theirs)
    if finding is None and theirs is not None:
        return "symwalk is weaker" if ours is None else "they contradict each other"
    return finding


def judge_bounds(ours: Any, theirs: Any, expr: Any, ranges: Any = None) -> str | None:
    if ours == theirs:
        return None
    expr = sympy.sympify(expr)
    remainders = [e for e in expr.atoms(sympy.Function) if type(e).__name__.startswith("Mod")]

    def is_right(found: Any, point: Point) -> bool:
        # With a negative operand, these mean one thing in Python and another in a kernel.
        if any(value_at(operand, point) < 0 for each in remainders for operand in each.args):
            return True
        return sympy.S(value_at(expr, point)) in found

    points = _points([expr], {**ambient_ranges(), **(ranges or {})})
    finding = _blame(points, is_right, ours, theirs)
    if finding is None and theirs is not None:
        if not (ours.lower in theirs and ours.upper in theirs):
            return "symwalk is weaker"
    return finding


def judge_size(ours: Any, theirs: Any, env: Any, size: Any) -> str | None:
    if ours == size:
        return None
    points = _points([size, ours], env.var_to_range, env.backed_var_to_val, _facts_of(env))
    return _blame(points, lambda e, at: value_at(e, at) == value_at(size, at), ours, None)


def judge_hint(ours: Any, theirs: Any, *question: Any, **options: Any) -> str | None:
    return None if ours == theirs else "they contradict each other"


def judge_index(ours: Any, theirs: Any, allocator: Any, expr: Any, var_ranges: Any) -> str | None:
    env = allocator.shape_env
    index = allocator.simplify(expr)
    if ours == index == theirs:
        return None
    extents = {variable: allocator.simplify(size) for variable, size in var_ranges.items()}
    chooser = random.Random(0)

    def points() -> Iterator[Point]:
        exprs = [index, *extents.values()]
        for point in _points(exprs, env.var_to_range, env.backed_var_to_val, _facts_of(env)):
            sizes = {variable: int(value_at(extent, point)) for variable, extent in extents.items()}
            if all(size > 0 for size in sizes.values()):
                yield point | {v: chooser.randrange(size) for v, size in sizes.items()}
                yield point | {v: chooser.choice((0, size - 1)) for v, size in sizes.items()}

    return _blame(points(), lambda e, at: value_at(e, at) == value_at(index, at), ours, theirs)


def judge_stride(
    ours: Any, theirs: Any, index: Any, var: Any, vec_length: int | None = None
) -> str | None:
    def is_right(stride: Any, point: Point) -> bool:
        if vec_length and point[var] % vec_length == vec_length - 1:
            return True
        step = value_at(index, point | {var: point[var] + 1}) - value_at(index, point)
        return bool(value_at(stride, point) == step)

    # PyTorch's stride may hold placeholders, which have no value.
    checkable = theirs if theirs is not None and theirs.free_symbols <= index.free_symbols else None
    finding = _blame(_points([index, var], {}), is_right, ours, checkable)
    if finding is None and theirs is not None and theirs.is_number and not ours.is_number:
        return "symwalk is weaker"
    return finding


def compare(
    summary: Summary,
    name: str,
    original: Callable[..., Any],
    judge: Callable[..., str | None],
    ours: Any,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> None:
    """Asks PyTorch the same question, and records what the judge finds."""
    try:
        theirs = original(*args, **kwargs)
    except Exception:  # It refuses some questions, such as those on a symbol with no range.
        theirs = None
    if finding := judge(ours, theirs, *args, **kwargs):
        question = ", ".join(str(arg) for arg in args if isinstance(arg, (sympy.Basic, dict, int)))
        found = Disagreement(name, question, str(ours), str(theirs), finding)
        if found not in summary.disagreements:
            summary.disagreements.append(found)
