"""The cost of crossing from Python: a scalar call, and conversion from and to SymPy."""

import json
import time
import timeit

import sympy
from torch.utils._sympy.functions import FloorDiv, ModularIndexing

import symwalk
from symwalk.sympy import Converter

FORMULAS = [
    "i // 4 + 1",
    "32*((i*n + j) // n) + j % 32",
    "ModularIndexing(i, 7, h)*w + ModularIndexing(j, n, w) + Min(i, 3)*h*w",
]


def nanoseconds(statement, names, number=200_000):
    timer = timeit.Timer(statement, timer=time.thread_time, globals=names)
    return min(timer.repeat(9, number)) / number * 1e9


def calls():
    """Our time includes the evaluation, which the yardstick's does not."""
    ratios = []
    for formula in FORMULAS:
        run = symwalk.compile(formula)
        arguments = ", ".join(str(1000 + 37 * k) for k in range(len(run.parameters)))
        empty = nanoseconds("run()", {"run": symwalk._core.empty_call})
        ours = nanoseconds(f"run({arguments})", {"run": run})
        print(f"call {ours:.0f} ns, empty pybind11 call {empty:.0f} ns: {formula}")
        ratios.append(empty / ours)
    return {"python_call_vs_empty_call": round(min(ratios), 2)}


def conversions():
    i, j, n = sympy.symbols("i j n", integer=True, nonnegative=True)
    exprs = [n * FloorDiv(i + k, 7 * n) + ModularIndexing(j + k * n, 2, 9) for k in range(1, 300)]
    converter = Converter(torch=True)
    for direction, convert in (("from", converter.from_sympy), ("to", converter.to_sympy)):
        for visit in ("first", "again"):
            start = time.thread_time()
            converted = [convert(expr) for expr in exprs]
            each = (time.thread_time() - start) / len(exprs)
            print(f"{direction} SymPy, {visit}: {each * 1e6:.2f} us")
        exprs = converted


if __name__ == "__main__":
    conversions()
    print(json.dumps(calls()))
