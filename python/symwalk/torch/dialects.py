"""How each part of the hook reads and writes PyTorch's expressions."""

from collections.abc import Callable
from typing import Any

import sympy
from torch.utils._sympy import functions
from torch.utils._sympy.functions import FloorDiv, Identity, Mod, ModularIndexing, PythonMod

from .. import _core
from ..errors import UnsupportedError
from ..sympy import Builder, Dialect


def _python_mod(base: Any, modulus: Any) -> Any:
    # PythonMod folds to its base if that is below the modulus and of the same sign.
    return -PythonMod(-base, -modulus) if modulus.is_negative else PythonMod(base, modulus)


def _remainder(base: Any, modulus: Any) -> Any:
    """PyTorch prints Mod as C's `%`, which is ours only where neither operand is negative."""
    plain = base.is_nonnegative and modulus.is_nonnegative
    return Mod(base, modulus) if plain else _python_mod(base, modulus)


def _modular_indexing(base: Any, divisor: Any, modulus: Any) -> Any:
    if base.is_nonnegative and divisor.is_nonnegative and modulus.is_nonnegative:
        return ModularIndexing(base, divisor, modulus)
    return _python_mod(_quotient(base, divisor), modulus)


def _quotient(base: Any, divisor: Any) -> Any:
    # FloorDiv merges nested quotients, which is wrong if the outer divisor is negative.
    nested = base.has(FloorDiv) and not divisor.is_nonnegative
    return FloorDiv(base, divisor, evaluate=False) if nested else FloorDiv(base, divisor)


def _truncated_quotient(a: Any, b: Any) -> Any:
    size = _quotient(abs(a), abs(b))
    return functions.Where(a * b >= 0, size, -size)


_INTEGER_BUILDERS: dict[str, Builder] = {
    "floordiv": _quotient,
    "ceildiv": lambda a, b: -_quotient(-a, b),
    "mod": _remainder,
    "modular_indexing": _modular_indexing,
    "trunc_div": _truncated_quotient,
    "trunc_mod": lambda a, b: a - b * _truncated_quotient(a, b),
    "rshift": lambda a, count: _quotient(a, functions.PowByNatural(2, count)),
    "lshift": lambda a, count: a * functions.PowByNatural(2, count),
    # SymPy's own power is the one that its products are collected into.
    "pow_by_natural": lambda a, b: a ** b if b.is_Integer else functions.PowByNatural(a, b),
}


class TorchDialect(Dialect):
    """Writes PyTorch's classes where it has them."""

    def builder(self, op: str, kind: type) -> Builder:
        if kind is int and op in _INTEGER_BUILDERS:
            return _INTEGER_BUILDERS[op]
        # These classes of PyTorch's claim to be integers whatever their operands are.
        if kind is int or op not in ("floordiv", "mod", "where"):
            for word in _core.spellings[op]:
                found = getattr(functions, word, None)
                if isinstance(found, type) and found.__module__ == functions.__name__:
                    return found
        return super().builder(op, kind)


class IntegerDialect(TorchDialect):
    """Refuses floats, since SymPy regroups their arithmetic and symwalk does not."""

    integers_only = True

    def describe(self, symbol: Any, is_condition: bool) -> tuple[str, type]:
        if is_condition or not symbol.is_integer:
            raise UnsupportedError(f"{symbol} is not an integer")
        return symbol.name if symbol.is_Symbol else "term", int


class BoundsDialect(IntegerDialect):
    """Reads Mod and ModularIndexing as C's `%`, as PyTorch's own bounds and kernels do."""

    def rule(self, cls: type) -> str:
        if cls is ModularIndexing:
            return "rewrite"
        return "trunc_mod" if cls in (Mod, sympy.Mod) else super().rule(cls)

    def rewrite(self, expr: Any) -> Any:
        if not isinstance(expr, ModularIndexing):
            return super().rewrite(expr)
        base, divisor, modulus = expr.args
        return Mod(FloorDiv(base, divisor, evaluate=False), modulus, evaluate=False)


def _loop_remainder(base: Any, modulus: Any) -> Any:
    return ModularIndexing(base, 1, modulus)


class IndexDialect(IntegerDialect):
    """For Inductor's indices: only divisions of loop variables are looked into.

    Inductor merges loops and fuses nodes by comparing the structure of strides and sizes, so any
    other call has to come back as it went in. Remainders are written as ModularIndexing, and the
    caller must prove that they are not negative.
    """

    def __init__(self, is_size: Callable[[Any], bool]) -> None:
        self.is_opaque = lambda call: not isinstance(call, (FloorDiv, ModularIndexing)) or all(
            map(is_size, call.free_symbols)
        )

    def builder(self, op: str, kind: type) -> Builder:
        if op == "mod":
            return _loop_remainder
        if op == "modular_indexing":
            return ModularIndexing  # type: ignore[no-any-return]
        if op not in ("add", "mul", "neg", "pow_by_natural", "floordiv", "ceildiv", "clean_div"):
            raise UnsupportedError(f"Inductor does not expect {op} in an index")
        return super().builder(op, kind)


_STRIDE_CALLS = (FloorDiv, ModularIndexing, Mod, PythonMod, Identity, functions.Min, functions.Max)
_UNEVALUATED: dict[str, Builder] = {
    "floordiv": lambda a, b: FloorDiv(a, b, evaluate=False),
    "mod": lambda a, b: PythonMod(a, b, evaluate=False),
    "modular_indexing": lambda a, b, c: PythonMod(
        FloorDiv(a, b, evaluate=False), c, evaluate=False
    ),
}


class StrideDialect(IntegerDialect):
    """For strides. Nothing compares their divisions, so those skip PyTorch's slow folding."""

    def __init__(self) -> None:
        self.is_opaque = lambda call: not isinstance(call, _STRIDE_CALLS)

    def builder(self, op: str, kind: type) -> Builder:
        return _UNEVALUATED.get(op) or super().builder(op, kind)
