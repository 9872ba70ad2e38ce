"""Evaluates, bounds, proves, simplifies and prints index expressions."""

import importlib
import sys
from types import ModuleType

from ._core import (
    Analyzer,
    Compiled,
    Expr,
    GuardChecker,
    GuardSet,
    Range,
    ShapeEnv,
    SymBool,
    SymFloat,
    SymInt,
    SymValue,
    __version__,
    compile,
    constant,
    cost_of,
    ops,
    parse,
    print_c,
    print_c_function,
    print_python_function,
    range_of,
    symbol,
)
from .errors import (
    ArgumentError,
    ArityError,
    ContradictionError,
    Error,
    LimitError,
    NameClashError,
    OperandTypeError,
    ParseError,
    UnboundSymbolError,
    UndecidedError,
    UndefinedError,
    UnknownFunctionError,
    UnsupportedError,
    WidthError,
)
from .handlers import interp
from .records import CCode, Frame, Guard

__all__ = [
    "Analyzer",
    "ArgumentError",
    "ArityError",
    "CCode",
    "Compiled",
    "ContradictionError",
    "Error",
    "Expr",
    "Frame",
    "Guard",
    "GuardChecker",
    "GuardSet",
    "LimitError",
    "NameClashError",
    "OperandTypeError",
    "ParseError",
    "Range",
    "ShapeEnv",
    "SymBool",
    "SymFloat",
    "SymInt",
    "SymValue",
    "UnboundSymbolError",
    "UndecidedError",
    "UndefinedError",
    "UnknownFunctionError",
    "UnsupportedError",
    "WidthError",
    "__version__",
    "compile",
    "constant",
    "cost_of",
    "interp",
    "ops",
    "parse",
    "print_c",
    "print_c_function",
    "print_python_function",
    "range_of",
    "symbol",
    "symbols",
]

sys.modules[f"{__name__}.ops"] = ops


def symbols(names: str, type: type = int) -> tuple[Expr, ...]:
    """A symbol for each name; spaces or commas separate them."""
    return tuple(symbol(name, type) for name in names.replace(",", " ").split())


def __getattr__(name: str) -> ModuleType:
    # These two import SymPy and PyTorch, which are slow to load and may be absent.
    if name in ("sympy", "torch"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
