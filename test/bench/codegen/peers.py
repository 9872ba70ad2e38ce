"""Times NumPy's evaluation and SymEngine's LLVM set-up on the workloads in a JSON file."""

from __future__ import annotations

import json
import math
import operator
import sys
import time
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy
import symengine

Names = dict[str, Any]


def vocabulary(floor: Callable[[Any], Any], mod: Callable[[Any, Any], Any]) -> Names:
    """The corpus's functions that both peers spell alike."""
    return {
        **dict.fromkeys(["Mod", "PythonMod"], mod),
        **dict.fromkeys(["IntTrueDiv", "FloatTrueDiv"], operator.truediv),
        "CleanDiv": operator.floordiv,
        "ModularIndexing": lambda a, b, c: mod(a if isinstance(b, int) and b == 1 else a // b, c),
        "PowByNatural": operator.pow,
        "ToFloat": lambda a: a,
        "FloorToInt": floor,
    }


def to_integers(rounding: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda a: rounding(a).astype(numpy.int64)


NUMPY = {
    **vocabulary(to_integers(numpy.floor), operator.mod),
    "CeilToInt": to_integers(numpy.ceil),
    "TruncToInt": to_integers(numpy.trunc),
    "RoundToInt": to_integers(numpy.rint),
    "Min": lambda *operands: reduce(numpy.minimum, operands),
    "Max": lambda *operands: reduce(numpy.maximum, operands),
    "And": lambda *operands: reduce(operator.and_, operands),
    "Or": lambda *operands: reduce(operator.or_, operands),
    "Eq": operator.eq,
    "Abs": abs,
    "Where": numpy.where,
    "OpaqueUnaryFn_sqrt": numpy.sqrt,
    "OpaqueUnaryFn_log2": numpy.log2,
}
# Only the set-up is timed, so every rounding may as well be a floor.
SYMENGINE = {
    **vocabulary(symengine.floor, lambda a, b: a - b * (a // b)),
    **dict.fromkeys(["CeilToInt", "TruncToInt", "RoundToInt"], symengine.floor),
    **{name: getattr(symengine, name) for name in ["Min", "Max", "And", "Or", "Eq", "Abs"]},
    "Where": lambda test, yes, no: symengine.Piecewise((yes, test), (no, True)),
    "OpaqueUnaryFn_sqrt": symengine.sqrt,
    "OpaqueUnaryFn_log2": lambda a: symengine.log(a, 2),
}


def least_time(action: Callable[[], Any], tries: int = 3) -> int:
    times = []
    for _ in range(tries):
        start = time.thread_time_ns()
        action()
        times.append(time.thread_time_ns() - start)
    return min(times)


def time_numpy(nest: Names, sparse: bool) -> float:
    """With `sparse`, each loop variable is one axis, and broadcasting spreads it."""
    shape: tuple[int, ...] = tuple(nest["loops"].values())
    axes = numpy.meshgrid(*map(numpy.arange, shape), indexing="ij", sparse=sparse)
    names = {**NUMPY, **nest["sizes"], **dict(zip(nest["loops"], axes))}
    run = partial(eval, compile(nest["expr"], "expr", "eval"), names)
    if run().sum() != nest["sum"]:
        raise ValueError(f"NumPy disagrees on {nest['expr']}")
    return least_time(run) / math.prod(shape)


def time_symengine(call: Names) -> int:
    symbols = {name: symengine.Symbol(name) for name in call["symbols"]}
    expr = eval(call["expr"], {**SYMENGINE, **symbols})
    return least_time(lambda: symengine.Lambdify(list(symbols.values()), [expr], backend="llvm"))


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    times = {
        "numpy_nest": [time_numpy(nest, sparse=True) for nest in job["nests"]],
        "numpy_arrays": [time_numpy(nest, sparse=False) for nest in job["nests"]],
        "symengine": [time_symengine(call) for call in job["calls"]],
    }
    print(json.dumps(times))


if __name__ == "__main__":
    main()
