"""The hook's parts, on questions that need no compile."""

import itertools
import unittest
from unittest import mock

import sympy
import torch
from torch._dynamo.source import ConstantSource
from torch._inductor import sizevars
from torch._inductor.utils import sympy_index_symbol
from torch.fx.experimental import symbolic_shapes as shapes
from torch.utils._sympy import functions, value_ranges
from torch.utils._sympy.functions import FloorDiv, ModularIndexing
from torch.utils._sympy.reference import PythonReferenceAnalysis
from torch.utils._sympy.value_ranges import SymPyValueRangeAnalysis, ValueRanges

import symwalk
import symwalk.torch
from symwalk.sympy import Converter
from symwalk.torch.checking import value_at

x, y = sympy_index_symbol("x0"), sympy_index_symbol("x1")


def size(env, name, hint):
    source = ConstantSource(name)
    symbol = env.create_symbol(hint, source, shapes.DimDynamic.DYNAMIC)
    return env.create_symintnode(symbol, hint=hint, source=source)


class Switching(unittest.TestCase):
    def test_disable_restores_everything(self):
        owners = (shapes, shapes.ShapeEnv, torch.SymInt, sizevars, sizevars.SizeVarAllocator)
        owners += (value_ranges, functions, FloorDiv, ModularIndexing, shapes.SymNode)
        before = [dict(vars(owner)) for owner in owners]
        with symwalk.torch.enabled():
            with symwalk.torch.enabled():
                self.assertNotEqual(before, [dict(vars(owner)) for owner in owners])
            self.assertTrue(symwalk.torch.is_enabled())
            self.assertRaises(ValueError, symwalk.torch.enable, check=True)
        self.assertEqual(before, [dict(vars(owner)) for owner in owners])

    def test_another_version_is_refused(self):
        with mock.patch.object(torch, "__version__", "2.130.0"):
            self.assertRaisesRegex(symwalk.UnsupportedError, "2.130.0", symwalk.torch.enable)
        self.assertFalse(symwalk.torch.is_enabled())


class Hooked(unittest.TestCase):
    def setUp(self):
        self.summary = self.enterContext(symwalk.torch.enabled(check=True))
        self.env = shapes.ShapeEnv()
        self.n, self.m = size(self.env, "n", 12), size(self.env, "m", 20)

    def tearDown(self):
        self.assertEqual([str(d) for d in self.summary.disagreements if not d.is_pytorch_fault], [])

    def test_guards_are_facts_but_never_prove_themselves(self):
        self.assertFalse(shapes.statically_known_true(self.n < self.m))
        self.assertTrue(self.n + 3 < self.m)
        self.assertTrue(shapes.statically_known_true(self.n + 1 < self.m))
        self.assertIsNone(self.env._maybe_evaluate_static(self.env.guards[0].expr, axioms=()))

    def test_a_folded_size_keeps_its_guard(self):
        self.assertTrue(self.n % 4 == 0)
        self.assertEqual((self.n % 2).node.expr, 0)
        code = self.env.produce_guards_expression([self.n, self.m])
        accepted = [self.env.evaluate_guards_expression(code, [n, 20]) for n in (16, 18)]
        self.assertEqual(accepted, [True, False])

    def test_a_cached_graph_is_guarded_by_what_an_absent_symbol_proved(self):
        k = size(self.env, "k", 30)
        self.assertTrue(self.n < self.m and self.m < k and self.n < k)
        self.assertEqual(len(self.env.guards), 2)
        guards = self.env.get_pruned_guards([self.n, k])
        code = self.env.produce_guards_expression([self.n, k], guards=guards)
        accepted = [self.env.evaluate_guards_expression(code, [n, 30]) for n in (5, 40)]
        self.assertEqual(accepted, [True, False])

    def test_that_guard_outlives_the_hook(self):
        k = size(self.env, "k", 30)
        self.assertTrue(self.n < self.m and self.m < k and self.n < k)
        symwalk.torch.disable()
        guards = self.env.get_pruned_guards([self.n, k])
        code = self.env.produce_guards_expression([self.n, k], guards=guards)
        accepted = [self.env.evaluate_guards_expression(code, [n, 30]) for n in (5, 40)]
        self.assertEqual(accepted, [True, False])

    def test_a_guard_does_not_take_the_clamp_out_of_itself(self):
        for test in (
            lambda m, n: torch.sym_max(0, m - n) != 0,
            lambda m, n: torch.sym_max(1, m - n) != 1,
            lambda m, n: torch.sym_max(0, m - n) == m - n,
        ):
            env = shapes.ShapeEnv()
            m, n = size(env, "m", 20), size(env, "n", 12)
            self.assertTrue(test(m, n))
            # A specialisation makes PyTorch forget how it simplified the guard before it held.
            int(size(env, "k", 30))
            code = env.produce_guards_expression([m, n])
            for at in itertools.product(range(2, 7), repeat=2):
                self.assertEqual(env.evaluate_guards_expression(code, at), test(*at), (code, at))

    def test_assertions_on_data_say_nothing_of_input_sizes(self):
        # They may be in a branch of `torch.cond` that is not taken.
        u = self.env.create_unbacked_symint()
        torch._check(u < self.n)
        torch._check(u >= 9)
        self.assertFalse(torch.sym_min(self.n, 10).node.expr.is_number)
        self.assertTrue(self.n >= 10)
        code = self.env.produce_guards_expression([self.n])
        accepted = [self.env.evaluate_guards_expression(code, [n]) for n in (10, 9)]
        self.assertEqual(accepted, [True, False])

    def test_a_size_may_be_0_though_its_symbol_is_called_positive(self):
        # As `backed_size_oblivious` makes them.
        symbol = self.env.create_symbol(
            6, ConstantSource("k"), shapes.DimDynamic.DYNAMIC, do_not_specialize_zero_one=True
        )
        half = FloorDiv(symbol + 1, 2)
        self.assertEqual(self.env.bound_sympy(half).lower, 0)
        self.assertIsNone(self.env._maybe_evaluate_static(half >= 1))

    def test_facts_stay_in_their_shape_env(self):
        self.assertTrue(self.n < 16)
        self.assertEqual((self.n // 16).node.expr, 0)
        other = size(shapes.ShapeEnv(), "n", 40)
        self.assertEqual(other.node.expr, self.n.node.expr)
        self.assertEqual((other // 16).node.expr, FloorDiv(other.node.expr, 16))

    def test_padded_sizes_fold(self):
        padded = self.n + (7 - self.n % 7) % 7
        self.assertEqual((padded // (padded // 7)).node.expr, 7)
        self.assertEqual(self.env.guards, [])

    def test_assertions_are_facts_and_fold_no_size(self):
        u, v = self.env.create_unbacked_symint(), self.env.create_unbacked_symint()
        self.assertRaises(shapes.GuardOnDataDependentSymNode, bool, u < v)
        torch._check(u + 2 <= v)
        torch._check(u % 4 == 0)
        self.assertTrue(u < v)
        self.assertFalse((u % 2).node.expr.is_number)

    def test_replacements_and_widened_ranges_are_followed(self):
        self.assertTrue(self.n > 5)
        self.env.var_to_range[self.n.node.expr] = ValueRanges(2, 100)
        self.assertTrue(shapes.statically_known_true(self.n < 101))
        self.env.var_to_range[self.n.node.expr] = ValueRanges(2, 200)
        self.env._maybe_evaluate_static.cache_clear()
        self.assertFalse(shapes.statically_known_true(self.n < 101))
        stale = sympy.Eq(self.m.node.expr, 20)
        self.assertIsNone(self.env._maybe_evaluate_static(stale))
        int(self.m)
        self.assertIs(self.env._maybe_evaluate_static(stale), sympy.true)

    def test_floats_go_to_pytorch(self):
        usage = self.summary.functions["_maybe_evaluate_static"]
        self.assertTrue(shapes.statically_known_true(self.n * 0.5 > 0.25))
        self.assertEqual((usage.calls, usage.passed_on), (1, 1))
        self.assertIn("_maybe_evaluate_static", str(symwalk.torch.summary()))

    def test_bounds_allow_for_the_remainder_of_c(self):
        found = value_ranges.bound_sympy(ModularIndexing(x - 3, 1, 8), {x: ValueRanges(0, 20)})
        self.assertEqual((found.lower < 0, found.upper), (True, 7))

    def test_indices_come_back_expanded_with_their_sizes_untouched(self):
        n, half = self.n.node.expr, FloorDiv(self.m.node.expr - 1, 2) + 1
        simplify = sizevars.SizeVarAllocator(self.env).simplify_with_ranges
        index = (n + 1) * FloorDiv(x * half + y, half) + ModularIndexing(x * half + y, 1, half)
        self.assertEqual(simplify(index, {x: n, y: half}), n * x + x + y)
        self.assertEqual(simplify(half * x, {x: n}), sympy.expand(half * x))

    def test_divisions_inside_other_calls(self):
        simplify = sizevars.SizeVarAllocator(self.env).simplify_with_ranges
        for call in (functions.Identity, lambda e: functions.Where((x > 1) & (y > 1), e, 3)):
            index = 2 * call(ModularIndexing(x, 1, 8) + y)
            self.assertEqual(simplify(index, {x: 8, y: 5}), 2 * call(x + y))

    def test_hints_are_pytorchs(self):
        hint = sizevars.SizeVarAllocator(self.env).optimization_hint
        u = self.env.create_unbacked_symint()
        torch._check(u <= 50)
        self.assertEqual([hint((self.n * u).node.expr, fallback=f) for f in (3, 99)], [36, 600])
        self.assertEqual(self.env.optimization_hint((self.n * u).node.expr, fallback=3), 36)

    def test_shortcuts_change_no_result(self):
        half = FloorDiv((x + 1) * y, 2)
        exprs = [
            x * y + 1,
            (x + 1) ** 2,
            half * x,
            functions.Identity(x + 1) * y,
            sympy.sqrt(4 * x),
        ]
        ranges = [
            ValueRanges(0, 5),
            ValueRanges(5, 9),
            ValueRanges.unknown_int(),
            ValueRanges(2, 2),
        ]

        def results():
            return [
                (sympy.expand(e), e.expand(identity=True), e.is_number, e.free_symbols)
                for e in exprs
            ] + [a & b for a, b in itertools.combinations(ranges[:3], 2)]

        exprs[0].free_symbols.clear()
        hooked = results()
        self.assertRaises(value_ranges.ValueRangeError, ranges[1].__and__, ranges[3])
        symwalk.torch.disable()
        self.assertEqual(hooked, results())

    def test_no_new_remainder_has_a_negative_base(self):
        simplify = sizevars.SizeVarAllocator(self.env).simplify_with_ranges
        rolled = ModularIndexing(ModularIndexing(x + 7 * y + 4, 1, 7 * y + 7), 1, y + 1)
        for index in (rolled, x - y - 4 * FloorDiv(x - y, 4), x - 5 - 3 * FloorDiv(x - 5, 3)):
            found = simplify(index, {x: sympy.S(9), y: sympy.S(9)})
            for at in itertools.product(range(9), repeat=2):
                point = dict(zip((x, y), at))
                self.assertEqual(value_at(found, point), value_at(index, point))
                for remainder in found.atoms(ModularIndexing, functions.Mod):
                    self.assertGreaterEqual(value_at(remainder.args[0], point), 0)

    def test_strides(self):
        n = self.n.node.expr
        index = n * y + 64 * FloorDiv(x, 16) + ModularIndexing(x, 1, 16)
        self.assertIs(sizevars.stride_at_vec_range(index, x, 8), sympy.S.One)
        self.assertEqual(sizevars.stride_at_vec_range(index, y, 8), n)
        self.assertTrue(sizevars.stride_at_vec_range(index, x, 32).has(x))
        self.assertIs(sizevars.stride_at(n * y, x), sympy.S.Zero)

    def test_the_checking_mode_finds_planted_faults(self):
        n = self.n.node.expr
        allocator = sizevars.SizeVarAllocator(self.env)
        static = self.env._maybe_evaluate_static
        for target, answer, ask, finding in [
            ("decisions.evaluate_static", sympy.true, lambda: static(n > 50), "wrong"),
            ("decisions.evaluate_static", None, lambda: static(n > 1), "weaker"),
            ("decisions.simplify_size", sympy.S.One, lambda: self.n // 2, "wrong"),
            ("hook.bound", ValueRanges(0, 1), lambda: value_ranges.bound_sympy(n + x), "wrong"),
            ("indexing.Indices.stride", sympy.S.One, lambda: sizevars.stride_at(2 * x, x), "wrong"),
            (
                "indexing.Indices.simplify",
                x,
                lambda: allocator.simplify_with_ranges(2 * x, {x: n}),
                "wrong",
            ),
        ]:
            with mock.patch(f"symwalk.torch.{target}", return_value=answer):
                ask()
            self.assertIn(f"symwalk is {finding}", self.summary.disagreements.pop().finding)


class PyTorchsOwn(unittest.TestCase):
    def test_its_handlers_work(self):
        expr = symwalk.parse("Max(a // 2 - b, 1) + a % 3 + FloorToInt(0.5*a)")
        self.assertEqual(symwalk.interp(PythonReferenceAnalysis, {"a": 9, "b": 1}, expr), 7)
        ranges = {"a": ValueRanges(0, 9), "b": ValueRanges(1, 2)}
        self.assertEqual(symwalk.interp(SymPyValueRangeAnalysis, ranges, expr), ValueRanges(1, 9))
        choice = symwalk.parse("Piecewise((ModularIndexing(a, 2, 3), a > b), (7, True))")
        self.assertEqual(symwalk.interp(SymPyValueRangeAnalysis, ranges, choice), ValueRanges(0, 7))

    def test_a_remainder_by_a_negative_number(self):
        converter = Converter(torch=True)
        written = converter.to_sympy((-converter.from_sympy(x) - 5) % -3)
        self.assertEqual([written.xreplace({x: sympy.S(at)}) for at in range(3)], [-2, 0, -1])

    def test_its_classes_convert_both_ways(self):
        f, a = functions, sympy.Symbol("a", integer=True)
        converter = Converter(torch=True)
        for expr in [
            ModularIndexing(x, 2, y) + FloorDiv(a, 3) + f.Mod(x, 5) + f.PythonMod(a, 7),
            f.Max(x, a) + f.Min(y, 4) + f.Where(x > y, a, 2) + f.Identity(x + 1) + f.CleanDiv(x, y),
            f.TruncToInt(f.FloatTrueDiv(f.ToFloat(a), 1.5)) + f.CeilToInt(f.IntTrueDiv(x, y)),
            f.PowByNatural(2, x) + f.BitwiseFn_bitwise_and(x, y) + x**2,
            f.OpaqueUnaryFn_sqrt(f.ToFloat(x)),
        ]:
            self.assertEqual(converter.to_sympy(converter.from_sympy(expr)), expr)
