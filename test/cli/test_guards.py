import unittest
from pathlib import Path

from command import batch, run_c, symwalk

LOGS = Path(__file__).parent / "logs"
PREFIX = "V0102 17:54:59.609000 8400 torch/_dynamo/guards.py:4483] [0/0] [__guards] "


def guards(text, *options):
    data = text if isinstance(text, bytes) else text.encode()
    return symwalk("guards", "-", *options, stdin=data)


def minimal(text, *options):
    """The minimal guards of each frame, without their comments."""
    status, output, messages = guards(text, *options)
    assert (status, messages) == (0, ""), messages
    frames = [part.split("\nredundant")[0] for part in output.split("minimal guards: ")[1:]]
    return [[line.split("  # ")[0].strip() for line in f.splitlines()[1:]] for f in frames]


class Batch(unittest.TestCase):
    def ask(self, steps, hints, **fields):
        query = {"id": "q", "op": "guards", "steps": steps, "hints": hints, **fields}
        return batch(query)[1][0]

    def test_values_and_guards(self):
        steps = ["n > 1", "(n - 1)//16 + 1 == 1", "m + 1", "Max(n, 24) >= 24"]
        answer = self.ask(steps, {"n": 40, "m": 3}, ranges={"n": [2, None]})
        want = {"id": "q", "values": [True, False, 4, True], "guards": ["n >= 17", "m == 3"]}
        self.assertEqual(answer, want)

    def test_floats_and_facts(self):
        answer = self.ask(["n*n/4*4 == 36.0"], {"n": 6}, ranges={"n": [2, 500]})
        self.assertEqual(answer["guards"], ["n == 6"])
        self.assertEqual(self.ask(["x"], {"x": 1}, floats=["x"])["guards"], ["x == 1.0"])
        self.assertEqual(self.ask(["a <= b"], {"a": 1, "b": 5}, facts=["a < b"])["guards"], [])

    def test_bad_queries(self):
        self.assertIn("step 2: 1 // n is undefined", self.ask(["n", "1//n"], {"n": 0})["error"])
        self.assertIn("step 1", self.ask(["n > 1"], {})["error"])
        self.assertIn("outside", self.ask(["n > 1"], {"n": 0}, ranges={"n": [2, 9]})["error"])
        self.assertIn("fact", self.ask(["n > 1"], {"n": 0}, facts=["n > 0"])["error"])


class PlainFiles(unittest.TestCase):
    TEXT = "n >= 2\n# a remark\n\nn % 4 == 0  # why\n(n - 1)//16 + 1 != 1\nn % 2 == 0\n"

    def test_the_report(self):
        want = (
            "4 guards read\nsymbols:\n  n in [20, oo], a multiple of 4\nminimal guards: 2\n"
            "  n >= 20  # lines 1, 5\n  n % 4 == 0  # line 4\nredundant: line 6\n\n"
            "1 line about other things:\n  line 2: # a remark\n"
        )
        self.assertEqual(guards(self.TEXT, "--other"), (0, want, ""))

    def test_as_people_save_it(self):
        for text in ("\ufeff" + self.TEXT.replace("\n", " \r\n"), self.TEXT.replace("\n", "\r\t")):
            self.assertEqual(guards(text), guards(self.TEXT))
        self.assertIn("UTF-16", guards(self.TEXT.encode("utf-16"))[2])
        self.assertEqual(guards(""), (0, "no shape guards\n", ""))

    def test_other_scripts_and_pasted_signs(self):
        self.assertEqual(minimal("長さ > 4\n\u200b\n\u3000\n長さ > 5"), [["長さ >= 6"]])
        self.assertEqual(minimal("ひと.長さ.shape[0] > 4"), [["ひと.長さ.shape[0] >= 5"]])
        for line, words in (("x.shape[\u22121] > 4", "minus"), ("L[\u2018x\u2019] > 4", "U+2018")):
            status, _, message = guards(line)
            self.assertEqual(status, 1)
            self.assertIn(words, message)

    def test_python_spellings(self):
        for text, want in {
            "math.trunc(1.5*torch.sym_float(x.size(0))) > 4": "x.size(0) >= 4",
            "math.floor(x.shape[1] / 2) > 2 and math.ceil(x.shape[1]/2) > 0": "x.shape[1] >= 6",
            "round(len(xs) / 2) >= 2": "len(xs) >= 3",
            "round(L['p'], 1) > 0.5": "RoundDecimal(L['p'], 1) > 0.5",
            "torch._sym_sqrt(torch.sym_float(L['x'].size()[0])) > 2.5": "L['x'].size()[0] >= 7",
            "L[\"a#b\"].size()[ 0 ] > 3\nL['a#b'].size()[0] > 5": "L['a#b'].size()[0] >= 6",
            "L['p'] > 0.5\nnot math.isnan(L['p'])": "L['p'] > 0.5",
            'Symbol("a b") > 1': "a b >= 2",
        }.items():
            self.assertEqual(minimal(text), [[want]], text)

    def test_options(self):
        self.assertEqual(minimal("n > 1\nn != 2", "--range", "n=2.."), [["n >= 3"]])
        self.assertEqual(minimal("p > 1", "--float", "p"), [["p > 1.0"]])
        self.assertEqual(minimal("a <= b", "--fact", "a < b"), [[]])
        self.assertIn("no guard has that symbol", guards("n > 1", "--range", "m=2..")[2])

    def test_a_contradiction(self):
        status, output, _ = guards("a < b\nc > 0\nb < 5\na > 7\n")
        want = "contradict each other:\n  line 1: a < b\n  line 3: b < 5\n  line 4: a > 7\n"
        self.assertEqual((status, output.endswith(want)), (3, True), output)

    def test_what_cannot_be_read(self):
        for line in ("n >", "n + 1", "math.gamma(n) > 1", "x.size(0 > 1", "x.mean() > 1", "a b"):
            status, output, messages = guards("n > 1\n\n" + line)
            self.assertEqual((status, output), (1, ""), line)
            self.assertIn(f"line 3: cannot read `{line}`", messages)

    def test_checkers(self):
        calls = [f"check_guards({n})" for n in (16, 20, 21)]
        main = "".join(f'printf("%d ", {call});' for call in calls)
        source = guards(self.TEXT, "--c")[1] + f"int main(void) {{ {main} }}\n"
        self.assertEqual(run_c(source), ["0", "1", "0"])
        scope = {}
        exec(guards(self.TEXT, "--python")[1], scope)
        self.assertEqual([eval(call, scope) for call in calls], [False, True, False])


class Logs(unittest.TestCase):
    def test_both_kinds_agree_on_the_sizes(self):
        for name in ("guards.log", "dynamic.log"):
            first, second, third = minimal((LOGS / name).read_bytes())
            self.assertIn("L['x'].size()[0] % 4 == 0", first)
            self.assertIn("L['x'].size()[1] >= 7", first)
            self.assertIn("L['scale'] > 0.5", first)
            self.assertIn("L['extra']['a#b'].size()[0] == 2*L['x'].size()[0]", first)
            self.assertIn("L['x'].size()[0] % 4 != 0", second)
            self.assertIn("L['x'].size()[0] >= 5", third)

    def test_origins_and_ranges(self):
        output = guards((LOGS / "dynamic.log").read_bytes())[1]
        self.assertIn("frame 0/1: ", output)
        self.assertIn("; model.py:11 in upsample\n", output)
        self.assertIn("  u0 in [0, 100]\n", output)

    def test_every_line_is_accounted_for(self):
        text = (LOGS / "guards.log").read_text()
        lines = guards(text, "--other")[1].splitlines()
        read = sum(int(line.split()[2]) for line in lines if line.startswith("frame "))
        others = [line for line in lines if line.startswith("  line ")]
        self.assertEqual(read + len(others), len(text.splitlines()))
        self.assertEqual([line for line in others if "LAMBDA_GUARD: L[" in line], [])

    def test_two_runs_stay_apart(self):
        for name in ("guards.log", "dynamic.log"):
            text = (LOGS / name).read_text()
            self.assertEqual(minimal(text + "epoch 1 done\n" + text), 2 * minimal(text))

    def test_a_log_pasted_from_a_web_page(self):
        for name in ("guards.log", "dynamic.log"):
            text = (LOGS / name).read_text()
            self.assertEqual(guards(text.replace(" ", "\u00a0")), guards(text))

    def test_an_unknown_prefix_is_an_error(self):
        for line in ("+- LAMBDA_GUARD: x.size(0) > 4", "eval s0 > 4 [guard added]"):
            self.assertIn("line 1: cannot read", guards("DEBUG:torch: " + line)[2])

    def test_other_prefixes(self):
        guard = "L['x'].size()[0] > 4  # m.py:3 in f"
        for text in (
            f"[rank1]:{PREFIX}+- LAMBDA_GUARD: {guard}",
            f"+- SYMBOLIC_SHAPE_GUARD: {guard}",
            f"[2024-01-02 17:54:59,609] [0/0] torch._dynamo.guards.__guards: [DEBUG] {guard}",
        ):
            self.assertEqual(minimal(text), [["L['x'].size()[0] >= 5"]], text)

    def test_a_broken_shape_guard_is_an_error(self):
        for line in (
            "+- LAMBDA_GUARD: L['x'].size()[0] % ",
            "+- LAMBDA_GUARD: helper(L['x'].size()[0]) > 1",
            "+- LAMBDA_GUARD: math.gamma(L['n']) > 1",
            "eval Eq(s0, ",
        ):
            status, _, messages = guards(f"{PREFIX}GUARDS:\n{PREFIX}{line}\n")
            self.assertEqual((status, "line 2: " in messages), (1, True), line)

    def test_a_checker_for_each_frame(self):
        source = guards((LOGS / "guards.log").read_bytes(), "--c")[1]
        main = 'int main(void) { printf("%d %d", check_guards_3(5), check_guards_3(4)); }\n'
        self.assertEqual(run_c(source + main, "-lm"), ["1", "0"])


if __name__ == "__main__":
    unittest.main()
