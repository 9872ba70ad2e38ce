"""Conversion from and to SymPy. The walks are native; a Dialect tells them what each class is."""

import math
from collections.abc import Callable
from typing import Any

import sympy

from . import _core
from .errors import UnsupportedError

__all__ = ["Converter", "Dialect", "from_sympy", "to_sympy"]

Builder = Callable[..., Any]

_OP_OF_SPELLING = {word: op for op, words in _core.spellings.items() for word in words}

# By the first of these that a class derives from. The names that are no op's are the converter's.
_RULES: list[tuple[type, str]] = [
    (sympy.Integer, "integer"),
    (sympy.Number, "number"),
    (sympy.NumberSymbol, "number"),
    (sympy.logic.boolalg.BooleanAtom, "number"),
    (sympy.Symbol, "symbol"),
    (sympy.Add, "add"),
    (sympy.Mul, "mul"),
    (sympy.Pow, "power"),
    (sympy.floor, "exact_floor"),
    (sympy.ceiling, "exact_ceiling"),
    (sympy.Piecewise, "piecewise"),
    (sympy.ITE, "ite"),
    (sympy.Xor, "rewrite"),
    (sympy.Implies, "rewrite"),
    (sympy.Equivalent, "rewrite"),
    (sympy.Equality, "eq"),
    (sympy.Unequality, "ne"),
    (sympy.StrictLessThan, "lt"),
    (sympy.LessThan, "le"),
    (sympy.StrictGreaterThan, "gt"),
    (sympy.GreaterThan, "ge"),
]


def _truncate(value: Any) -> Any:
    return sympy.Piecewise((sympy.floor(value), value >= 0), (sympy.ceiling(value), True))


def _equal(a: Any, b: Any) -> Any:
    booleans = any(not isinstance(each, sympy.Expr) for each in (a, b))
    return sympy.Equivalent(a, b) if booleans else sympy.Eq(a, b)


def _piecewise(*operands: Any) -> Any:
    return sympy.Piecewise(*zip(operands[::2], operands[1::2]))


# The ops that SymPy does not have under one of their spellings.
_BUILDERS: dict[str, Builder] = {
    "neg": lambda a: -a,
    "identity": lambda a: a,
    "floordiv": lambda a, b: sympy.floor(a / b),
    "clean_div": lambda a, b: sympy.floor(a / b),
    "ceildiv": lambda a, b: sympy.ceiling(a / b),
    "modular_indexing": lambda a, b, c: sympy.Mod(sympy.floor(a / b), c, evaluate=False),
    "mod": lambda a, b: sympy.Mod(a, b, evaluate=a.is_number and b.is_number),
    "trunc_div": lambda a, b: _truncate(a / b),
    "trunc_mod": lambda a, b: a - b * _truncate(a / b),
    "pow_by_natural": sympy.Pow,
    "pow": sympy.Pow,
    "lshift": lambda a, count: a * 2**count,
    "rshift": lambda a, count: sympy.floor(a / 2**count),
    "bitwise_not": lambda a: -1 - a,
    "eq": _equal,
    "ne": lambda a, b: sympy.Not(_equal(a, b)),
    "where": lambda condition, a, b: _piecewise(a, condition, b, True),
    "piecewise": _piecewise,
    "int_truediv": lambda a, b: a / b,
    "truediv": lambda a, b: a / b,
    "to_float": lambda a: a,
    "trunc": _truncate,
    "trunc_to_int": _truncate,
    "log2": lambda a: sympy.log(a, 2),
}


class Dialect:
    """Reads SymPy's classes and PyTorch's, and writes SymPy's own."""

    #: Whether anything that involves a float is refused.
    integers_only = False
    #: Picks out calls that are to be read as symbols.
    is_opaque: Callable[[Any], bool] | None = None

    def rule(self, cls: type) -> str:
        """The op, or the converter's rule, for the objects of a class."""
        for base, rule in _RULES:
            if issubclass(cls, base):
                return rule
        # PyTorch's classes have the names that expression text uses. A user's Function("Max") is
        # of no module, and means nothing here.
        known = str(cls.__module__).startswith(("sympy.", "torch."))
        if known and cls.__name__ in _OP_OF_SPELLING:
            return _OP_OF_SPELLING[cls.__name__]
        return "rewrite"

    def rewrite(self, expr: Any) -> Any:
        """An equal expression of the classes that have ops."""
        if isinstance(expr, (sympy.Xor, sympy.Implies, sympy.Equivalent)):
            return expr.to_nnf(simplify=False)
        if isinstance(expr, (bool, int, float)):
            return sympy.sympify(expr)
        raise UnsupportedError(f"symwalk has no op for {type(expr).__name__}, in {expr}")

    def number(self, number: Any) -> bool | float | tuple[int, int]:
        """A constant that is no integer; a fraction is its numerator and denominator."""
        if isinstance(number, sympy.logic.boolalg.BooleanAtom):
            return bool(number)
        return (number.p, number.q) if number.is_Rational else float(number)

    def exponent_parts(self, exponent: Any) -> tuple[Any, Any] | None:
        """SymPy writes `a / 2**n` as `a * 2**-n`. For such an exponent, the natural ones above and
        below the line; None for one that is taken to be natural itself."""
        if exponent.is_nonnegative:
            return None
        if exponent.is_nonpositive:
            return sympy.S.Zero, -exponent
        terms = sympy.Add.make_args(exponent)
        if not any(term.could_extract_minus_sign() and not term.is_number for term in terms):
            return None
        return sympy.Max(exponent, 0, evaluate=False), sympy.Max(-exponent, 0, evaluate=False)

    def describe(self, symbol: Any, is_condition: bool) -> tuple[str, type]:
        """A symbol's name and type. One with no assumptions is an integer, as in parsed text."""
        if is_condition:
            return symbol.name, bool
        return symbol.name, float if symbol.is_real and not symbol.is_integer else int

    def constant(self, value: bool | int | float) -> Any:
        if isinstance(value, float) and math.isfinite(value):
            return sympy.Float(value, precision=53)
        return sympy.sympify(value)

    def symbol(self, name: str, kind: type) -> Any:
        """The SymPy symbol for one that did not come from SymPy."""
        assumptions = {int: {"integer": True}, float: {"real": True}, bool: {}}
        return sympy.Symbol(name, **assumptions[kind])

    def builder(self, op: str, kind: type) -> Builder:
        """Makes the op, whose result has that type, from SymPy operands."""
        if op == "where" and kind is bool:
            return sympy.ITE  # type: ignore[no-any-return]
        if op in _BUILDERS:
            return _BUILDERS[op]
        for word in _core.spellings[op]:
            if hasattr(sympy, word):
                return getattr(sympy, word)  # type: ignore[no-any-return]
        raise UnsupportedError(f"SymPy has no {op}; PyTorch's classes (torch=True) may have it")


class Converter(_core.Converter):
    """Converts both ways and remembers every node, so what it has met once costs one look-up.

    Symbols that it has read come back as the same SymPy symbols. With `torch`, it writes PyTorch's
    classes, such as FloorDiv.
    """

    def __init__(self, *, torch: bool = False) -> None:
        if torch:
            from .torch.dialects import TorchDialect
        super().__init__(TorchDialect() if torch else Dialect())


def from_sympy(expr: Any) -> _core.Expr:
    """One conversion with nothing remembered; for many, keep a Converter."""
    return Converter().from_sympy(expr)


def to_sympy(expr: _core.Expr, *, torch: bool = False) -> Any:
    """One conversion with nothing remembered; for many, keep a Converter."""
    return Converter(torch=torch).to_sympy(expr)
