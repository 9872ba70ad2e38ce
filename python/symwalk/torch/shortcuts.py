"""Spares SymPy walks whose results it has already found. None of this uses facts, or changes a
result: PyTorch asks these of the same few objects some hundred thousand times in a compile."""

from collections.abc import Callable
from typing import Any

import sympy
from torch._inductor.sizevars import SizeVarAllocator
from torch.fx.experimental.sym_node import SymNode
from torch.utils._sympy import functions
from torch.utils._sympy.value_ranges import ValueRanges

from .patches import Patches
from .ranges import quick_meet

_MOST_OBJECTS = 200_000
# SymPy has no rule that expands a call of one of these.
_INERT = (
    functions.FloorDiv,
    functions.ModularIndexing,
    functions.Mod,
    functions.PythonMod,
    functions.Min,
    functions.Max,
)


def by_identity(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Remembers results by their argument's address, since SymPy hashes and compares in Python."""
    known: dict[int, tuple[Any, Any]] = {}

    def remembering(expr: Any) -> Any:
        found = known.get(id(expr))
        if found is None:
            if len(known) > _MOST_OBJECTS:
                known.clear()
            # The entry holds the object, so that no other can take its address.
            found = known[id(expr)] = function(expr), expr
        return found[0]

    return remembering


def expansion_test(identity: bool) -> Callable[[Any], bool]:
    """Tells whether `expand(identity=identity)` is sure to return its argument."""

    @by_identity
    def is_expanded(expr: Any) -> bool:
        if expr.is_Symbol or expr.is_Integer:
            return True
        if expr.is_Pow:
            base, exponent = expr.args
            plain = exponent.is_Integer and exponent.p > 0 and not (base.is_Add or base.is_Mul)
            plain = plain and not base.is_Pow
        elif expr.is_Mul:
            plain = not any(factor.is_Add for factor in expr.args)
        elif isinstance(expr, functions.Identity):
            plain = not identity
        else:
            plain = expr.is_Add or isinstance(expr, _INERT)
        return bool(plain) and all(map(is_expanded, expr.args))

    return is_expanded


def install(patches: Patches) -> None:
    is_number = by_identity(vars(sympy.Expr)["is_number"].fget)
    patches.attribute(sympy.Expr, "is_number", property(is_number))

    free_symbols = by_identity(vars(sympy.Basic)["free_symbols"].fget)
    patches.attribute(sympy.Basic, "free_symbols", property(lambda expr: set(free_symbols(expr))))

    patches.attribute(ValueRanges, "__and__", quick_meet(ValueRanges.__and__))

    text = by_identity(format)
    patches.attribute(SymNode, "str", lambda node: text(node.expr))

    expand = sympy.Expr.expand
    is_expanded, is_bare = expansion_test(identity=False), expansion_test(identity=True)
    # What `sympy.expand` passes when it is given no options.
    switches = ("deep", "power_base", "power_exp", "mul", "log", "multinomial", "basic")
    usual = dict.fromkeys(switches, True) | {"modulus": None}

    def quick_expand(expr: Any, *args: Any, **hints: Any) -> Any:
        if not args:
            if (not hints or hints == usual) and is_expanded(expr):
                return expr
            if hints == {"identity": True} and is_bare(expr):
                return expr
        return expand(expr, *args, **hints)

    patches.attribute(sympy.Expr, "expand", quick_expand)

    simplify = SizeVarAllocator.simplify

    def quick_simplify(allocator: Any, expr: Any) -> Any:
        if isinstance(expr, sympy.Expr) and is_expanded(expr):
            if allocator.replacements.keys().isdisjoint(expr.free_symbols):
                return expr
        return simplify(allocator, expr)

    patches.attribute(SizeVarAllocator, "simplify", quick_simplify)
