import itertools
import unittest

import sympy

import symwalk
from symwalk.sympy import Converter, from_sympy, to_sympy

a, b = sympy.symbols("a b", integer=True)
POINTS = list(itertools.product((-7, -1, 0, 2, 9), (-3, 1, 4)))


class Conversion(unittest.TestCase):
    def agree(self, ours, theirs):
        for x, y in POINTS:
            expected = theirs.xreplace({a: sympy.S(x), b: sympy.S(y)}).doit()
            found = ours.evaluate(a=x, b=y)
            if isinstance(found, float):
                self.assertAlmostEqual(found, float(expected), msg=(theirs, x, y))
            else:
                self.assertEqual(found, expected, (theirs, x, y))

    def test_from_sympy(self):
        for expr in [
            3 * a**2 * b - a + 2**70,
            sympy.floor(a / 2 - b / 3) + sympy.ceiling(a / b**2),
            sympy.Mod(a, b) + sympy.Abs(a) + sympy.Max(a, b, 1),
            sympy.Piecewise((a, a > b), (b, sympy.Eq(a, 0) | (b < 0)), (0, True)),
            sympy.Xor(a > 0, b > 0) & sympy.Implies(a > 1, sympy.Ne(b, 4)),
            2 * a / (3 * b) + sympy.sqrt(a**2 + 1) + sympy.pi * sympy.cos(b) + 0.25,
        ]:
            self.agree(from_sympy(expr), expr)

    def test_to_sympy(self):
        for text in [
            "a // b + a % b - CeilDiv(a, b) + ModularIndexing(a, 2, b)",
            "TruncDiv(a, b) + 3*TruncMod(a, b) + (a << 2) + (a >> 1) + ~a",
            "Where(a < b, Min(a, 1), Abs(b)**2) + Piecewise((1, a == b), (a, True))",
            "Eq(a < 0, b < 0) or not Where(a > 1, b > 1, b < 1)",
            "a / b + 0.1*TruncToInt(a / 2) + sqrt(Abs(a)) + FloorToInt(a / 4)",
        ]:
            expr = symwalk.parse(text)
            self.agree(expr, to_sympy(expr))

    def test_floor_of_a_fraction_is_exact(self):
        self.assertEqual(from_sympy(sympy.floor(a / 3)).evaluate(a=3 * 2**70 - 1), 2**70 - 1)

    def test_division_by_a_power(self):
        n = sympy.Symbol("n", integer=True, nonnegative=True)
        for exponent in (n, n + 1, n - 1, b, b - n):
            expr = sympy.floor(a / 2**exponent)
            for x, y, z in itertools.product((-7, 2**70 - 1), (-1, 2), (0, 3)):
                expected = expr.subs({a: x, b: y, n: z})
                self.assertEqual(from_sympy(expr).evaluate(a=x, b=y, n=z), expected, expr)
        self.assertEqual(from_sympy(a / 3**n).evaluate(a=5, n=1), 5 / 3)
        self.assertIs(from_sympy(2**b + 2 ** (n - 1)).type, int)

    def test_conditions_in_the_arms_of_a_choice(self):
        ours = from_sympy(sympy.ITE(a > 0, *sympy.symbols("p q")))
        self.assertIs(ours.evaluate(a=0, p=True, q=False), False)

    def test_symbols_keep_their_identity(self):
        twin, dummy, real = sympy.Symbol("a"), sympy.Dummy("a"), sympy.Symbol("r", real=True)
        converter = Converter()
        expr = a + 2 * twin + 3 * dummy + real
        ours = converter.from_sympy(expr)
        self.assertEqual([s.type for s in ours.symbols], [int, int, int, float])
        self.assertEqual(converter.to_sympy(ours).nsimplify(), expr)
        self.assertIs(from_sympy(sympy.Symbol("p") & (a > 0)).symbols[1].type, bool)

    def test_both_directions_are_remembered(self):
        converter = Converter()
        expr = (a + 1) * (b + 2)
        first = converter.to_sympy(converter.from_sympy(expr))
        size = len(converter)
        sympy.core.cache.clear_cache()
        self.assertIs(converter.to_sympy(converter.from_sympy(expr)), first)
        self.assertEqual(len(converter), size)

    def test_refusals(self):
        for expr in (sympy.gamma(a), sympy.Function("Max")(a, b), sympy.I * a, "a + b"):
            self.assertRaises(symwalk.UnsupportedError, from_sympy, expr)
        self.assertRaisesRegex(NotImplementedError, "bitwise_and", to_sympy, symwalk.parse("a & b"))
        deep = a
        for _ in range(1100):
            deep = sympy.Basic.__new__(sympy.Abs, deep)
        self.assertRaises(symwalk.LimitError, from_sympy, deep)
