import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from command import SYMWALK, batch, run_c, symwalk

GOOD = {"id": "good", "op": "range", "expr": "x % 4"}
GOOD_ANSWER = {"id": "good", "range": [0, 3]}


def query(op, expr, **fields):
    return {"id": "q", "op": op, "expr": expr, **fields}


class Answers(unittest.TestCase):
    def check(self, line, **want):
        # As text, so that 1, 1.0 and true differ.
        self.assertEqual(repr(batch(line)), repr((0, [{"id": "q", **want}])))

    def test_ranges_of_each_type(self):
        self.check(query("range", "2*i + 1", ranges={"i": [0, None]}), range=[1, None])
        self.check(query("range", "i < 9", ranges={"i": [0, 8]}), range=[True, True])
        self.check(query("range", "not b", bools=["b"]), range=[False, True])
        self.check(query("range", "not b", bools=["b"], ranges={"b": [1, 1]}), range=[False] * 2)
        self.check(query("range", "x/2", floats=["x"], ranges={"x": [1, "oo"]}), range=[0.5, None])
        self.check(query("range", "-oo"), range=[None, "-oo"])
        self.check(query("range", "nan"), range=[None, None])

    def test_facts(self):
        self.check(query("range", "i", facts=["i >= 2", "i < 7"]), range=[2, 6])
        self.check(query("prove", "i < 9", facts=["i < 7"]), verdict=True)
        self.check(query("prove", "i > 9", facts=["i < 7"]), verdict=False)
        self.check(query("prove", "i > 3", facts=["i < 7"]), verdict=None)
        self.check(query("simplify", "i % n", facts=["0 <= i < n"]), expr="i")

    def test_the_order_of_queries_makes_no_difference(self):
        sample = Path(__file__).parents[1] / "bench/analysis/queries.jsonl"
        lines = sample.read_bytes().splitlines()[::10]
        status, answers = batch(*lines)
        self.assertEqual((status, len(answers)), (0, len(lines)))
        self.assertEqual(batch(*reversed(lines))[1], answers[::-1])

    def test_values(self):
        self.check(query("eval", "a // b", at={"a": -7, "b": 2}), value=-4)
        self.check(query("eval", "x*2", floats=["x"], at={"x": 3}), value=6.0)
        self.check(query("eval", "x + 0.2", floats=["x"], at={"x": 0.1}), value=0.1 + 0.2)
        self.check(query("eval", "-x", floats=["x"], at={"x": "oo"}), value="-oo")
        self.check(query("eval", "x", floats=["x"], at={"x": "nan"}), value="nan")
        self.check(query("eval", "not b", bools=["b"], at={"b": True}), value=False)

    def test_no_integer_is_rounded(self):
        for n in (2**53 + 1, 2**63 - 1, -(2**63), 2**63, -(2**63) - 1, 2**64 + 1, 10**400 + 1):
            want = n if -(2**63) <= n < 2**63 else str(n)
            for written in (n, str(n)):
                self.check(query("eval", "x", at={"x": written}), value=want)
                self.check(query("range", "x", ranges={"x": [written] * 2}), range=[want] * 2)

    def test_c_compiles_and_floors(self):
        _, [answer] = batch(query("c", "b // a"))
        main = 'int main(void) { printf("%d", (int)f(2, -7)); }'
        self.assertEqual(run_c(answer["c"] + main), ["-4"])

    def test_unknown_fields_are_ignored(self):
        self.check(query("eval", "1", peer={"a": [10**30, None, 0.5]}, facts=None), value=1)

    def test_time_is_added(self):
        _, [answer] = batch(GOOD, options=["--time"])
        self.assertIsInstance(answer.pop("ns"), int)
        self.assertEqual(answer, GOOD_ANSWER)

    def test_nothing_carries_over(self):
        _, answers = batch(
            query("range", "x", ranges={"x": [1, 9]}, facts=["x > 4"]),
            query("range", "x + (", floats=["x"], facts=["x > 4"]),
            query("range", "x", bools=["x"]),
            query("range", "x"),
        )
        self.assertEqual(
            [a.get("range") for a in answers], [[5, 9], None, [False, True], [None, None]]
        )


class BadInput(unittest.TestCase):
    def check(self, line, words):
        with self.subTest(words):
            status, (before, refusal, after) = batch(GOOD, line, GOOD)
            self.assertEqual((status, before, after), (1, GOOD_ANSWER, GOOD_ANSWER))
            self.assertTrue(refusal["error"].startswith("line 2: "))
            self.assertIn(words, refusal["error"])
            self.assertEqual(refusal["id"], None if isinstance(line, bytes) else "q")

    def test_json(self):
        for line in (b'{"a": [1,, 2]}', b'{"a": tru}', b'{"a": 01}', b'{"a": "x}', b'{"a": 1,}'):
            self.check(line, "not valid JSON")
        self.check(b'{"a": 1e999}', "range of a float")
        self.check(b'{"a": NaN}', 'NaN are "oo", "-oo" and "nan"')
        self.check('{"a":\u00a01}'.encode(), "at byte 6 is a non-breaking space")
        self.check('{"\u2013": \u22121}'.encode(), "typographic minus sign")
        self.check("{\u201ca\u201d: 1}".encode(), "typographic quotation mark")
        self.check(b"[1]", "not a JSON object")
        self.check(b'{"op": "eval", "expr": "1"} {}', "text follows")
        self.check(b'{"expr": "\xff"}', "UTF-8")
        self.check("{}".encode("utf-16"), "UTF-16")
        self.check(b'{"a": ' + b"[" * 200_000 + b"]" * 200_000 + b"}", "nested")
        self.check(b'{"op": "eval", "op": "range"}', '"op" is given twice')
        self.check(b'{"op": "eval", "expr": "x", "at": {"x": 1, "x": 2}}', "at.x is given twice")
        self.check(b" " * (2**26 + 2**17) + b"{}", "longer than the limit")

    def test_fields(self):
        self.check({"id": "q", "expr": "1"}, '"op" is missing')
        self.check({"id": "q", "op": "eval"}, '"expr" is missing')
        self.check(query("bound", "1"), 'unknown op "bound"')
        self.check(query("eval", 1), '"expr" must be a string, not an integer')
        self.check(query("range", "x", facts="x > 0"), '"facts" must be an array')
        self.check(query("range", "x", ranges={"x": [1]}), "ranges.x: a range is [lo, hi]")
        self.check(query("range", "x", ranges={"x": [2, 1]}), "the range of x is empty")
        self.check(query("range", "x", ranges={"x": [0, 2.5]}), "2.5 cannot bound the integer")
        self.check(query("range", "x", floats=["x"], ranges={"x": ["nan", 1]}), "nan cannot bound")
        self.check(query("range", "x", bools=["x"], ranges={"x": [0, 2]}), "2 cannot bound")
        self.check(query("range", "x", floats=["x"], bools=["x"]), "bools: ")
        self.check(query("eval", "x", at={"x": "seven"}), "at.x: 'seven' is not an integer")
        self.check(query("eval", "x", floats=["x"], at={"x": "2.5"}), "with no quotation marks")

    def test_expressions(self):
        self.check(query("range", "x +"), "column 4")
        self.check(query("range", "Mx(x, 1)"), "did you mean Max")
        self.check(query("range", "Where(x > 0, 1)"), "Where")
        self.check(query("range", "x", facts=["x > 0", "x +"]), "fact 2: column 4")
        self.check(query("range", "x", facts=["x + 1"]), "is not a condition")
        self.check(query("prove", "x + 1"), "is not a condition")
        self.check(query("range", "x // 0"), "undefined at every point")
        self.check(query("eval", "x + why", at={"x": 1}), "why")
        self.check(query("eval", "1 // x", at={"x": 0}), "x = 0")
        self.check(query("range", "x " + "長" * 50), "expected an operator")
        self.check(query("eval", "x", at={"x": "9" * 2_000_000}), "limit")


class Streams(unittest.TestCase):
    def test_files_as_people_save_them(self):
        line = json.dumps(GOOD).encode()
        mark = "\ufeff".encode()
        for text in (
            mark + line + b"\r\n" + line + b"\r\n",
            b"\n \t\r\n" + line + b"\n\n\t" + line.replace(b": ", b"\t:\t") + b" ",
            mark + line + b"\n" + mark + line + b"\n",
        ):
            self.assertEqual(batch(text), (0, [GOOD_ANSWER] * 2))
        self.assertEqual(batch(b""), (0, []))

    def test_names_in_other_scripts(self):
        asked = query("range", "長さ + 1", ranges={"長さ": [0, 1]}) | {"id": 'é"\n'}
        for line in (asked, json.dumps(asked, ensure_ascii=False).encode()):
            self.assertEqual(batch(line), (0, [{"id": 'é"\n', "range": [1, 2]}]))

    def test_a_file_longer_than_the_buffer(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "queries.jsonl")
            lines = (json.dumps(query("eval", f"{n}*2")) + "\n" for n in range(5000))
            path.write_text("".join(lines))
            _, output, _ = symwalk("batch", path)
        values = [json.loads(line)["value"] for line in output.splitlines()]
        self.assertEqual(values, list(range(0, 10000, 2)))

    def test_a_conversation(self):
        line = json.dumps(GOOD).encode() + b"\n"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen([SYMWALK, "batch", "-"], **pipes) as process:
            # The answer comes even while the next query has only begun.
            for sent in (line, line + line[:9], line[9:]):
                process.stdin.write(sent)
                self.assertEqual(json.loads(process.stdout.readline()), GOOD_ANSWER)
        self.assertEqual(process.returncode, 0)


if __name__ == "__main__":
    unittest.main()
