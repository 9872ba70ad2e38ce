import gc
import itertools
import unittest

import symwalk
from symwalk import Analyzer, Range

i, j, n = symwalk.symbols("i j n")


class Questions(unittest.TestCase):
    def setUp(self):
        self.known = Analyzer({i: range(128), "j": (0, None)}, [j < n])

    def test_range(self):
        found = self.known.range(4 * ((i * n + j) // n) + 1)
        self.assertEqual((*found, found.modulus, found.residue), (1, 509, 4, 1))
        self.assertIn(5, found)
        self.assertNotIn(6, found)
        self.assertEqual(self.known.quick_range(j), Range(0, None))

    def test_each_way_to_give_a_range(self):
        ranges = {"a": range(9, 0, -4), "f": (0.5, None), "b": bool, "c": Range(True, True)}
        self.assertEqual(str(symwalk.range_of("a", ranges)), "[1, 9] step 4")
        self.assertEqual(tuple(symwalk.range_of("2*f", ranges)), (1.0, float("inf")))
        self.assertEqual(tuple(symwalk.range_of("b | c", ranges)), (True, True))
        self.assertRaisesRegex(TypeError, "a pair", Analyzer, {"a": 5})
        self.assertRaises(symwalk.ContradictionError, Analyzer, {i: range(0)})

    def test_an_infinite_end_does_not_make_an_integer_a_float(self):
        inf = float("inf")
        known = Analyzer({i: (0, inf), "k": (-inf, 3), "f": (0.0, inf)})
        self.assertEqual([known.range(e) for e in (i, "k")], [Range(0, None), Range(None, 3)])
        self.assertIs(known.range("f").type, float)
        f = symwalk.symbol("f", float)
        self.assertEqual(Analyzer({f: (0, inf)}).range(f), Range(0.0, inf))

    def test_three_verdicts(self):
        self.assertEqual(
            [self.known.prove(g) for g in (n > 0, "n < j", n > 5)], [True, False, None]
        )
        self.assertEqual([self.known.holds(goal) for goal in (n > 0, n > 5)], [True, False])
        self.assertIs(self.known.multiple_of(6 * i * n, 3 * n), True)

    def test_counterexample(self):
        point = self.known.counterexample(n > 5)
        self.assertTrue(0 <= point["j"] < point["n"] <= 5)
        self.assertIsNone(self.known.counterexample(n > 0))

    def test_rewrites(self):
        self.assertEqual(str(self.known.simplify((i * n + j) % n)), "j")
        self.assertEqual({term.op for term in self.known.expand((i + j) * n).args}, {"mul"})
        solved = self.known.solve(2 * i + 1 < 9, "i")
        self.assertEqual([k for k in range(9) if solved.evaluate(i=k)], [0, 1, 2, 3])
        lo, hi = self.known.symbolic_bounds(2 * j, [j])
        self.assertEqual((lo.evaluate(n=5), hi.evaluate(n=5)), (0, 8))

    def test_strides(self):
        self.assertEqual(str(self.known.stride(i * n + j, i)), "n")
        self.assertEqual(self.known.vector_stride(j % 16, j, 8).value, 1)
        self.assertIsNone(self.known.vector_stride(j % 3, j, 8))

    def test_width_and_smt(self):
        self.assertEqual([self.known.fits(i * i, bits) for bits in (8, 16)], [False, True])
        self.assertIn("(check-sat)", self.known.smt_proof(n > 0))

    def test_a_result_outlives_its_analyzer(self):
        result = Analyzer().simplify("2*k - k + 1")
        gc.collect()
        self.assertEqual(result.evaluate(k=1), 2)


class Scopes(unittest.TestCase):
    def test_assumptions_end_with_their_block(self):
        known = Analyzer()
        with self.assertRaises(KeyError), known.assuming(i < n, ranges={i: (0, 9)}):
            known.assume(n < 3)
            self.assertEqual(tuple(known.range(i)), (0, 1))
            raise KeyError
        self.assertEqual((known.facts, known.range(i)), ([], Range()))

    def test_a_bad_assumption_leaves_nothing_behind(self):
        known = Analyzer()
        with self.assertRaises(TypeError), known.assuming(i > 0, i + 1):
            self.fail("the block was entered")
        self.assertEqual(known.facts, [])

    def test_contradiction(self):
        known = Analyzer(facts=[i > 3, n > 0, i < 2])
        self.assertEqual(sorted(map(str, known.contradiction())), ["i < 2", "i > 3"])
        self.assertRaises(symwalk.ContradictionError, known.range, i)


class Printers(unittest.TestCase):
    def test_c_uses_what_is_known(self):
        self.assertNotEqual(symwalk.print_c(i // n).helpers, "")
        code = symwalk.print_c([i // n, i + 1], Analyzer({i: (0, 99), n: (1, 9)}), narrow=True)
        self.assertEqual((code.helpers, code.bits, len(code.expressions)), ("", 32, 2))

    def test_c_options(self):
        self.assertEqual(symwalk.print_c(i, symbols={i: "at[0]"}).symbols.keys(), {"i"})
        self.assertIn("at[0]", symwalk.print_c(i, symbols={i: "at[0]"}).expressions[0])
        text = symwalk.print_c_function(i - n, function="gap", parameters=[n, i])
        self.assertIn("gap(int64_t n, int64_t i)", text)
        self.assertRaisesRegex(TypeError, "no option narow", symwalk.print_c, i, narow=True)

    def test_python_runs(self):
        module = {}
        exec(symwalk.print_python_function(symwalk.ops.ceildiv(i, n)), module)
        for a, b in itertools.product(range(-4, 5), (-3, 2)):
            self.assertEqual(module["f"](a, b), -(-a // b))
