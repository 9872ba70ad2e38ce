import operator
import unittest

import symwalk
from symwalk import interp, ops

i, n = symwalk.symbols("i n")


class Arithmetic:
    constant = staticmethod(lambda value: value)
    add, mul, floordiv, mod, ne = map(
        staticmethod, (operator.add, operator.mul, operator.floordiv, operator.mod, operator.ne)
    )


class Lazy(Arithmetic):
    lazy = ["where"]

    def where(self, condition, yes, no):
        self.kept = yes
        return yes() if condition() else no()


class Names:
    def __init__(self):
        self.seen = []

    constant = str

    def symbol(self, symbol):
        return symbol.name

    def otherwise(self, op, *operands):
        self.seen.append(op)
        return f"{op}({', '.join(operands)})"


class Handlers(unittest.TestCase):
    def test_derived_ops_are_expanded(self):
        self.assertEqual(
            interp(Arithmetic(), {i: 45, "n": 2}, ops.modular_indexing(i, 4, 8) - n), 1
        )

    def test_own_method_comes_first(self):
        handler = Names()
        handler.modular_indexing = lambda *operands: "|".join(operands)
        self.assertEqual(
            interp(handler, {n: "N"}, ops.modular_indexing(i + 1, 4, n)), "add(i, 1)|4|N"
        )

    def test_a_shared_node_is_visited_once(self):
        handler = Names()
        interp(handler, {}, (i // n) * (i // n))
        self.assertEqual(handler.seen, ["floordiv", "mul"])

    def test_lazy_arms(self):
        handler = Lazy()
        self.assertEqual(interp(handler, {i: 7, n: 0}, ops.where(n != 0, i // n, -1)), -1)
        self.assertRaisesRegex(ValueError, "after its handler returned", handler.kept)

    def test_errors(self):
        self.assertRaises(ZeroDivisionError, interp, Arithmetic(), {i: 0}, 1 // i)
        self.assertRaises(LookupError, interp, Arithmetic(), {}, i)
        with self.assertRaisesRegex(NotImplementedError, "maximum"):
            interp(Arithmetic(), {i: 0}, ops.maximum(i, 1))
