import copy
import itertools
import math
import operator
import pickle
import unittest

import symwalk
from symwalk import ops

x, y = symwalk.symbols("x y")
ARITHMETIC = "add sub mul floordiv truediv mod"
BINARY = [
    getattr(operator, name)
    for names in (ARITHMETIC, "lshift rshift and_ or_ xor eq ne lt le gt ge")
    for name in names.split()
]
UNARY = [operator.neg, operator.pos, abs, math.floor, math.ceil, math.trunc, round]


class Operators(unittest.TestCase):
    def agree(self, function, exprs, point, values):
        try:
            expected = function(*values)
        except (ArithmeticError, ValueError):
            self.assertRaises(symwalk.UndefinedError, function(*exprs).evaluate, point)
        else:
            found = function(*exprs).evaluate(point)
            self.assertEqual((found, type(found)), (expected, type(expected)), (function, values))

    def test_integer_operators_are_pythons(self):
        for function, a, b in itertools.product(BINARY, (-7, 0, 3, -(2**70)), (-2, 0, 1, 65)):
            for exprs in ((x, y), (a, y), (x, b)):
                self.agree(function, exprs, {x: a, "y": b}, (a, b))

    def test_float_operators_are_pythons(self):
        f = symwalk.symbol("f", float)
        for function, a, b in itertools.product(BINARY[:6], (-2.5, 0.0, 0.1), (-3, 0, 7)):
            self.agree(function, (f, y), {f: a, y: b}, (a, b))
            self.agree(function, (y, f), {f: a, y: b}, (b, a))
        for function, a in itertools.product(UNARY + [lambda v: round(v, 1)], (-2.5, 0.25, 3.5)):
            self.agree(function, (f,), {f: a}, (a,))

    def test_powers(self):
        self.assertEqual((x**3).evaluate(x=-4), -64)
        self.assertEqual((2**x).evaluate(x=100), 2**100)
        self.assertEqual((x**-1).evaluate(x=4), 0.25)

    def test_integers_of_any_size_cross_both_ways(self):
        for value in (2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 7**30000, -(7**30000)):
            self.assertTrue((x + 1).evaluate(x=value) == value + 1)

    def test_builders(self):
        self.assertEqual(ops.modular_indexing(x, 4, 8).evaluate(x=-1), 7)
        self.assertEqual(ops.where((x > 0) & ~(y > 0), x, 0).evaluate(x=2, y=0), 2)
        self.assertEqual(ops.maximum(x, y, 3).evaluate(x=1, y=2), 3)

    def test_other_objects_get_their_turn(self):
        self.assertRaises(TypeError, operator.add, x, "y")
        self.assertIs(x == None, False)  # noqa: E711

    def test_truth_must_be_decided(self):
        self.assertTrue(x + 1 > x)
        self.assertFalse(x - x)
        with self.assertRaisesRegex(symwalk.UndecidedError, "x < y"):
            bool(x < y)


class Structure(unittest.TestCase):
    def test_parts(self):
        expr = symwalk.parse("(b + 2) // a")
        self.assertEqual((expr.op, expr.type, expr.name, expr.value), ("floordiv", int, None, None))
        self.assertEqual([symbol.name for symbol in expr.symbols], ["a", "b"])
        self.assertEqual(expr.args[0].args[1].value, 2)

    def test_repr_parses_back(self):
        expr = ops.modular_indexing(4 * x + y, 2, 8) - x // 3
        self.assertEqual(repr(expr), "ModularIndexing(4*x + y, 2, 8) - x // 3")
        self.assertTrue(symwalk.parse(str(expr)).same_as(expr))

    def test_equal_structure_is_one_key(self):
        table = {x + 1: "first", x + 2: "second"}
        self.assertEqual(table[symwalk.parse("x + 1")], "first")
        self.assertNotIn(y + 1, table)
        self.assertFalse(x.same_as(symwalk.symbol("x", float)))

    def test_substitution_is_simultaneous(self):
        self.assertEqual(str((x - 2 * y).subs({x: y, "y": x})), "y - 2*x")

    def test_pickling_keeps_types_names_and_sharing(self):
        doubling = x
        for _ in range(60):
            doubling = doubling // 3 * doubling
        odd = symwalk.symbol("a b'\u00e9", float) * -0.0 + 2**80
        for expr in (doubling, odd, symwalk.symbol("c", bool) | True, symwalk.constant(3)):
            for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
                self.assertTrue(pickle.loads(pickle.dumps(expr, protocol)).same_as(expr))
            self.assertEqual(hash(copy.deepcopy(expr)), hash(expr))

    def test_a_name_has_one_type_in_each_expression_only(self):
        base = y + 1
        with_integer = base + x
        self.assertIs((base + symwalk.symbol("x", float)).type, float)
        self.assertRaises(
            symwalk.NameClashError, operator.add, with_integer, symwalk.symbol("x", float)
        )

    def test_a_long_sum_is_flat(self):
        total = sum(k * x for k in range(20_000))
        self.assertEqual(total.evaluate(x=2), 20_000 * 19_999)


class Errors(unittest.TestCase):
    def test_each_is_the_fitting_built_in(self):
        def nest():
            expr = x
            for _ in range(2000):
                expr = expr // 2

        for action, ours, built_in in [
            (lambda: symwalk.parse("x +"), symwalk.ParseError, ValueError),
            (lambda: symwalk.parse("x " + "長" * 50), symwalk.ParseError, ValueError),
            (lambda: symwalk.parse("Frob(x)"), symwalk.UnknownFunctionError, ValueError),
            (lambda: ops.floordiv(x), symwalk.ArityError, TypeError),
            (lambda: (x > 0) + 1, symwalk.OperandTypeError, TypeError),
            (lambda: x.evaluate(x="1"), symwalk.OperandTypeError, TypeError),
            (lambda: x.evaluate(), symwalk.UnboundSymbolError, LookupError),
            (lambda: (1 // x).evaluate(x=0), symwalk.UndefinedError, ArithmeticError),
            (nest, symwalk.LimitError, OverflowError),
            (lambda: symwalk.symbol(""), symwalk.ArgumentError, ValueError),
        ]:
            with self.assertRaises(built_in) as caught:
                action()
            self.assertIs(type(caught.exception), ours)
