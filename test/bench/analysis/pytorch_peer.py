"""Times PyTorch on queries: pytorch_peer.py FILE PASSES prints {"OP/LINE": nanoseconds}.

Only the call is on the clock. Building the expression and taking in the facts are not, since a
compiler does each once for many questions. No result is kept from one query to the next.
"""

import ast
import functools
import gc
import json
import logging
import operator
import sys
import time

import sympy
from torch._guards import ShapeGuard, SLoc
from torch._inductor import sizevars
from torch._inductor.codegen.cpp_utils import CppPrinter
from torch.fx.experimental import symbolic_shapes as shapes
from torch.utils._sympy import functions
from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.value_ranges import ValueRanges, bound_sympy

# The queries are in the words that PyTorch prints, so a call's name is that of its class.
CLASSES = vars(sympy) | vars(functions)
SIGNS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.USub: operator.neg,
    ast.Pow: operator.pow,
    ast.FloorDiv: functions.FloorDiv,
    ast.Lt: sympy.Lt,
    ast.LtE: sympy.Le,
    ast.Gt: sympy.Gt,
    ast.GtE: sympy.Ge,
}
CACHES = [
    cached
    for owner in (shapes, shapes.ShapeEnv, sizevars)
    for name, cached in vars(owner).items()
    if hasattr(cached, "cache_clear") and name != "uninteresting_files"
]


class Query(ast.NodeVisitor):
    """A query in PyTorch's terms: a ShapeEnv, and SymPy's expressions."""

    def __init__(self, fields):
        self.env = shapes.ShapeEnv()
        self.floats = fields.get("floats", [])
        self.ends = fields.get("ranges", {})
        self.expr = self.read(fields["expr"])
        self.facts = [self.read(fact) for fact in fields.get("facts", [])]

    def read(self, text):
        return self.visit(ast.parse(text, mode="eval").body)

    def generic_visit(self, node):
        raise KeyError(ast.unparse(node))

    def visit_Constant(self, node):
        return sympy.S(node.value)

    def visit_UnaryOp(self, node):
        return SIGNS[type(node.op)](self.visit(node.operand))

    def visit_BinOp(self, node):
        return SIGNS[type(node.op)](self.visit(node.left), self.visit(node.right))

    def visit_Compare(self, node):
        (sign,), (right,) = node.ops, node.comparators
        return SIGNS[type(sign)](self.visit(node.left), self.visit(right))

    def visit_Call(self, node):
        made = CLASSES[node.func.id]
        if not isinstance(made, type) or not issubclass(made, sympy.Basic):
            raise KeyError(node.func.id)
        return made(*map(self.visit, node.args))

    def visit_Name(self, node):
        lo, hi = self.ends.get(node.id, [None, None])
        is_float = node.id in self.floats
        traits = ["real" if is_float else "integer"]
        if lo is not None and lo >= 0:
            traits.append("nonnegative" if lo == 0 else "positive")
        symbol = sympy.Symbol(node.id, **dict.fromkeys(traits, True))
        convert, far = (float, sympy.oo) if is_float else (int, int_oo)
        self.env.var_to_range[symbol] = ValueRanges(
            -far if lo is None else convert(lo), far if hi is None else convert(hi)
        )
        self.env.var_to_range_sloc[symbol] = shapes.ValueRangesSLoc(*[SLoc(None, None)] * 2)
        return symbol

    def guard_on_facts(self):
        env = self.env
        conjuncts = (part for fact in self.facts for part in sympy.And.make_args(fact))
        for fact in filter(operator.attrgetter("free_symbols"), conjuncts):
            env._maybe_guard_rel(fact)
            guard = ShapeGuard(shapes.canonicalize_bool_expr(fact), SLoc(None, None), False)
            env.guards.append(guard)
            env.axioms.update(env.get_implications(env.simplify(guard.expr)))
            env._update_version_counter()

    def take_loops(self):
        """Inductor knows a variable that counts from 0 by its extent, and not as a fact."""
        counters = {s: r for s, r in self.env.var_to_range.items() if r.is_int and r.lower == 0}
        extents = {s: r.upper + 1 for s, r in counters.items() if r.upper != int_oo}
        for fact in list(self.facts):
            counter = getattr(fact, "lts", None)
            if counter in counters and counter not in extents:
                extents[counter] = fact.gts + 1 if "=" in fact.rel_op else fact.gts
                self.facts.remove(fact)
        return extents

    def call_for(self, op):
        env, expr = self.env, self.expr
        if op == "c":
            return functools.partial(CppPrinter().doprint, expr)
        extents = self.take_loops() if op == "simplify" else {}
        self.guard_on_facts()
        allocator = sizevars.SizeVarAllocator(env)
        return {
            "range": lambda: bound_sympy(
                env.replace(expr) if env.replacements else expr, env.var_to_range
            ),
            "prove": lambda: env._maybe_evaluate_static(expr),
            "simplify": lambda: allocator._simplify_with_ranges(expr, extents),
        }[op]


def time_of(fields):
    sympy.core.cache.clear_cache()
    for cache in CACHES:
        cache.cache_clear()
    call = Query(fields).call_for(fields["op"])
    start = time.thread_time_ns()
    call()
    return time.thread_time_ns() - start


def main():
    logging.disable(logging.WARNING)
    gc.freeze()
    with open(sys.argv[1], encoding="utf-8") as file:
        queries = list(map(json.loads, file))
    least = {}
    for _ in range(int(sys.argv[2])):
        for line, fields in enumerate(queries):
            try:
                taken = time_of(fields)
            except Exception as error:
                print(f"PyTorch leaves out {fields.get('id')}: {error!r:.100}", file=sys.stderr)
                continue
            key = f"{fields['op']}/{line}"
            least[key] = min(taken, least.get(key, taken))
    print(json.dumps(least))


if __name__ == "__main__":
    main()
