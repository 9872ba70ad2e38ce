import inspect
import itertools
import unittest

import symwalk
from symwalk import ShapeEnv


class Traces(unittest.TestCase):
    def test_a_branch_records_a_guard_at_its_line(self):
        env = ShapeEnv()
        n = env.create_symbol("x.size(0)", 20)
        self.assertIsInstance(n > 16, symwalk.SymBool)
        self.assertEqual(env.guards, [])
        taken, line = bool(n > 16), inspect.currentframe().f_lineno
        self.assertTrue(taken and n > 8)
        (guard,) = env.guards
        self.assertEqual(guard.stack[-1][:2], (__file__, line))
        self.assertEqual([guard.expr.evaluate(s0=k) for k in (16, 17)], [False, True])

    def test_hints_follow_pythons_arithmetic(self):
        env = ShapeEnv()
        n, f = env.create_symbol("n", 7), env.create_symbol("f", 2.5)
        for formula in (
            lambda n, f: (3 - n) // 2 + n**2 % 5,
            lambda n, f: f - n / 2,
            lambda n, f: round(f * n) << 1,
            lambda n, f: round(f / +n, 2),
            lambda n, f: (n > 3) & (f < 1),
        ):
            self.assertEqual(repr(formula(n, f).hint), repr(formula(7, 2.5)))
        self.assertEqual(symwalk.ops.minimum(n, 4).hint, 4)
        self.assertEqual((int(f), len(range(n)), bool(f)), (2, 7, True))

    def test_the_checker_accepts_what_takes_the_same_path(self):
        def path(h, w):
            return bool(h % 2 == 0), bool(h * w > 10), bool(h * w > 4)

        env = ShapeEnv()
        (h, w), _ = env.create_tensor("x", (4, 5))
        taken = path(h, w)
        guards = env.guard_set()
        checker = guards.compile()
        self.assertEqual(guards.sources, ["x.size(0)", "x.size(1)"])
        module = {}
        exec(guards.to_python(), module)
        for sizes in itertools.product(range(8), repeat=2):
            same = path(*sizes) == taken
            self.assertIs(checker(sizes), same)
            self.assertIs(checker(dict(zip(guards.sources, sizes))), same)
            self.assertIs(module["check_guards"](*sizes), same)
        self.assertIn("x.size(0) = 3", checker.explain([3, 9]))
        self.assertIn("check_guards", guards.to_c())
        self.assertRaises(TypeError, checker, (1,))

    def test_unbacked_sizes(self):
        env = ShapeEnv()
        count = env.create_unbacked("nonzero", (0, None))
        self.assertRaises(symwalk.UndecidedError, bool, count > 3)
        self.assertEqual(
            (env.guard_or_false(count > 3), env.guard_or_true(count > 3)), (False, True)
        )
        env.check(count > 3, "too few")
        self.assertTrue(env.statically_known_true("u0 > 2"))
        self.assertEqual((env.assertions[0].message, env.range(count).lo), ("too few", 4))

    def test_suppression(self):
        env = ShapeEnv(specialize_zero_one=True)
        self.assertEqual(repr(env.create_symbol("one", 1)), "1")
        n = env.create_symbol("n", 5)
        before = len(env.guards)
        with env.suppress_guards():
            self.assertEqual(env.evaluate(n), 5)
        self.assertEqual(len(env.guards), before)
