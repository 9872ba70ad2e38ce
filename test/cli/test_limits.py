"""Input past each limit gets an answer or a clear refusal."""

import json
import re
import subprocess
import threading
import unittest
from pathlib import Path

from command import SYMWALK, batch, symwalk

MANY = 200_000
TOO_DEEP = {
    "parentheses": "(" * MANY + "x" + ")" * MANY,
    "calls": "Abs(" * MANY + "x" + ")" * MANY,
    "signs": "-" * MANY + "x",
    "divisions": "x" + "//2" * MANY,
    "powers": "2**" * MANY + "x",
}
TOO_LONG = {"decimal": "9" * 2_000_000, "hexadecimal": "0x" + "f" * 2_000_000}
TOO_LARGE = {"power": "2**(10**12)", "tower": "9**9**9**9**9", "shift": "1 << 10**12"}


class Limits(unittest.TestCase):
    def test_each_command_refuses_what_cannot_be_read(self):
        for texts, words in ((TOO_DEEP, "1000 levels"), (TOO_LONG, "1048576 bits")):
            for name, text in texts.items():
                for command in ("eval", "range", "prove", "simplify", "c", "table", "guards"):
                    with self.subTest(name, command=command):
                        status, output, message = symwalk(command, "-", stdin=text.encode())
                        self.assertEqual((status, output), (1, ""))
                        self.assertIn(words, message)
                        self.assertLess(len(message), 1000)

    def test_a_batch_serves_the_next_query(self):
        texts = TOO_DEEP | TOO_LONG | TOO_LARGE
        asked = ({"op": "eval", "expr": e} for text in texts.values() for e in (text, "6*7"))
        status, answers = batch(*asked)
        self.assertEqual((status, answers[1::2]), (1, [{"id": None, "value": 42}] * len(texts)))
        for refusal in answers[::2]:
            self.assertRegex(refusal["error"], "1000 levels|1048576 bits")

    def test_a_value_too_large_to_hold_is_still_compared(self):
        for text in TOO_LARGE.values():
            self.assertEqual(symwalk("prove", f"({text}) > 5"), (0, "true\n", ""))

    def test_explain_rounds_long_bounds_outwards(self):
        for sign, shown in (("", "[2**475, 2**793]"), ("-", "[-2**793, -2**475]")):
            _, tree, _ = symwalk("explain", sign + "3**n", "-r", "n=300..500")
            self.assertIn(shown, tree.splitlines()[0])
        status, tree, _ = symwalk("explain", "(" * 50 + "x" + "**99)" * 50, "-r", "x=2..9")
        self.assertEqual(status, 0)
        self.assertLess(len(tree), 50_000)

    def test_a_long_batch_does_not_grow(self):
        if re.search(rb"__[at]san_init", Path(SYMWALK).read_bytes()):
            self.skipTest("a sanitizer holds freed memory back")

        def send(numbers):
            for n in numbers:
                expr = f"(8*i{n} + {n}) // 8" if n % 10 else f"i{n} +"
                asked = {"op": "simplify", "expr": expr, "facts": [f"i{n} < {n}"]}
                process.stdin.write(json.dumps(asked).encode() + b"\n")
            process.stdin.flush()

        def kilobytes_after(numbers):
            sender = threading.Thread(target=send, args=(numbers,))
            sender.start()
            for _ in numbers:
                process.stdout.readline()
            sender.join()
            status = Path(f"/proc/{process.pid}/status").read_text()
            return int(re.search(r"VmRSS:\s*(\d+)", status)[1])

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([SYMWALK, "batch", "-"], **pipes) as process:
            early, late = kilobytes_after(range(5000)), kilobytes_after(range(5000, 50_000))
        self.assertLess(late - early, 500)


if __name__ == "__main__":
    unittest.main()
