import sys
import threading
import tracemalloc
import unittest

import numpy as np

import symwalk

i, n = symwalk.symbols("i n")
f = symwalk.symbol("f", float)


class Calls(unittest.TestCase):
    def test_each_backend(self):
        for backend in ("jit", "vm", "exact"):
            run = symwalk.compile(i // n + i % n, parameters=[n, i], backend=backend)
            self.assertEqual((run(3, -7), run(3, i=-7), run(i=-7, n=3)), (-1, -1, -1))
        self.assertEqual((run.backend, run.parameters), ("exact", ["n", "i"]))

    def test_each_type(self):
        run = symwalk.compile([i * f, i > 0, i + 1])
        self.assertEqual(repr(run(0.5, 3)), "(1.5, True, 4)")
        self.assertEqual(repr(run(2, np.int32(-1))), "(-2.0, False, 0)")

    def test_many_arguments(self):
        symbols = [symwalk.symbol(f"a{k:02}") for k in range(50)]
        run = symwalk.compile(sum(k * symbol for k, symbol in enumerate(symbols)))
        self.assertEqual(run(*range(50)), sum(k * k for k in range(50)))

    def test_values_past_a_word(self):
        square = symwalk.compile(i * i)
        self.assertEqual((square(2**40), square(-(2**70))), (2**80, 2**140))

    def test_errors(self):
        run = symwalk.compile(i // n)
        self.assertRaisesRegex(symwalk.UndefinedError, "n = 0", run, 1, 0)
        self.assertRaisesRegex(TypeError, "takes 2 arguments", run, 1)
        self.assertRaisesRegex(TypeError, "twice", run, 1, i=2)
        self.assertRaises(TypeError, run, 1.5, 2)
        self.assertRaises(ValueError, symwalk.compile, i, backend="gpu")


class Arrays(unittest.TestCase):
    values = np.arange(-60, 60, dtype=np.int64).reshape(4, 30)

    def test_map_is_numpys_arithmetic(self):
        run = symwalk.compile([i // n, i * f, i % n == 0])
        found = run.map({i: self.values, n: np.int64(7), f: self.values / 4})
        expected = (self.values // 7, self.values * (self.values / 4), self.values % 7 == 0)
        for a, b in zip(found, expected, strict=True):
            self.assertEqual(a.dtype, b.dtype)
            np.testing.assert_array_equal(a, b)

    def test_tabulate(self):
        table = symwalk.compile("k*n + i").tabulate({"k": 3, i: 5}, {n: 10}, threads=2)
        np.testing.assert_array_equal(table, np.arange(3)[:, None] * 10 + np.arange(5))
        self.assertEqual(symwalk.compile(i).tabulate({i: 0}).shape, (0,))

    def test_nothing_is_copied(self):
        run = symwalk.compile(i + 1)
        values, out = np.arange(100_000), np.zeros(100_000, np.int64)
        values.flags.writeable = False
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.assertIs(run.map({i: values}, out=out), out)
        self.assertLess(tracemalloc.get_traced_memory()[1], 10_000)
        self.assertEqual(out[-1], 100_000)

    def test_what_would_need_a_copy_is_refused(self):
        run = symwalk.compile(i + n).map
        for bad, words in [
            (self.values.astype(np.int32), "int64"),
            (self.values.astype(np.uint64), "int64"),
            (self.values.astype(">i8"), "int64"),
            (np.zeros((4, 30), "V0"), "int64"),
            (np.asfortranarray(self.values), "contiguous"),
            (self.values.reshape(30, 4), "shape"),
            ([1, 2], "array"),
        ]:
            self.assertRaisesRegex(symwalk.Error, words, run, {i: self.values, n: bad})

    def test_errors_name_the_row(self):
        self.assertRaisesRegex(ArithmeticError, "60", symwalk.compile(1 // i).map, {i: self.values})
        self.assertRaises(OverflowError, symwalk.compile(i << 62).map, {i: self.values})

    def test_other_threads_run_meanwhile(self):
        # With so long a switch interval, this thread resumes only if the worker lets the GIL go.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        run = symwalk.compile(i * i // 7)
        values, out = np.arange(100_000), np.zeros(100_000, np.int64)
        for batch in (
            lambda: run.map({i: values}, out=out),
            lambda: run.tabulate({i: 100_000}, out=out),
        ):
            resumed, seen = [], []

            def work():
                seen.append(any(batch() is out and resumed for _ in range(20_000)))

            worker = threading.Thread(target=work)
            worker.start()
            resumed.append(True)
            worker.join()
            self.assertEqual(seen, [True])
