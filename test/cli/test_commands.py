import re
import shlex
import subprocess
import unittest

from command import SYMWALK, run_c, symwalk


class Commands(unittest.TestCase):
    def check(self, line, output, status=0, stdin=b""):
        self.assertEqual(symwalk(*shlex.split(line), stdin=stdin), (status, output + "\n", ""))

    def refuses(self, line, words, status=1):
        with self.subTest(line):
            got, output, message = symwalk(*shlex.split(line))
            self.assertEqual((got, output), (status, ""))
            self.assertIn(words, message)

    def test_eval(self):
        self.check("eval 'a // b' --at a=-7 -a 'b = 2'", "-4")
        self.check("eval 'n*n' --at n=2**40", str(2**80))
        self.check("eval 'x // 2' --at x=3.0", "1.0")
        self.check("eval 'x // 2' --at x=3 --float x", "1.0")
        self.check("eval 'not b' --at b=True", "False")

    def test_a_leading_minus_is_no_option(self):
        self.check("eval -x --at x=3", "-3")
        self.check("eval --at a=3 '-a + 1'", "-2")
        self.check("range x -f '-x < 0' -r x=..5", "[1, 5]")
        self.refuses("eval '-x +'", "column 5")

    def test_standard_input(self):
        self.check("eval - --at x=1", "50000", stdin=b"x + " * 49_999 + b"x\n")
        self.check("eval -", "3", stdin="\ufeff1 +\r\n2\r\n".encode())

    def test_range(self):
        self.check("range '4*i + 1' -r i=-2..2**3", "[-7, 33] step 4")
        self.check("range i -r i=-oo..3", "[-oo, 3]")
        self.check("range 'x*2' -r x=0.25..1", "[0.5, 2.0]")
        self.check("range i -r i=0..n-1 --at n=8", "[0, 7]")
        self.check("range i -r i=0..9 -r i=5..", "[5, 9]")
        self.check("range b --bool b", "{False, True}")

    def test_width(self):
        self.check("range i*i -r i=0..11 --bits 8", "[0, 121]\nfits in 8 bits")
        status, output, _ = symwalk("range", "i*i // 2", "-r", "i=0..12", "--bits", "8")
        self.assertEqual(status, 4)
        self.assertIn("i*i may not fit in 8 bits", output)

    def test_prove(self):
        self.check("prove 'i < 8' -r i=0..7", "true")
        self.check("prove 'i > 8' -r i=0..7", "false", 3)
        self.check("prove 'a**3 + b**3 != c**3' -r a=1.. -r b=1.. -r c=1..", "unknown", 4)

    def test_prove_shows_both_sides_of_a_goal_that_varies(self):
        status, output, _ = symwalk("prove", "y*w + x < 20", "-r", "x=0..w", "-r", "y=2..9")
        point = r"at w = (.*), x = (.*), y = (.*)\n"
        found = f"not always\nfalse {point}true {point}"
        values = [int(value) for value in re.fullmatch(found, output).groups()]
        for (w, x, y), truth in ((values[:3], False), (values[3:], True)):
            self.assertEqual((0 <= x <= w, 2 <= y <= 9, y * w + x < 20), (True, True, truth))
        self.assertEqual(status, 3)

    def test_effort(self):
        goal = "prove 'i*n + j < m*n' -r i=0..m-1 -r j=0..n-1"
        self.check(goal, "true")
        self.check(goal + " --steps 0", "unknown", 4)

    def test_simplify(self):
        self.check("simplify '(i*n + j) // n' -r j=0..n-1", "i")
        self.check("simplify '(n + 1)*(n + 1) - 1 - n*n' --expand", "2*n")

    def test_bounds_in_terms_of_sizes(self):
        self.check("range 'i + 1' -r i=0..n-1 --loop i", "[1, n]")
        self.refuses("range i --loop k", "--loop k: no such symbol")

    def test_contradictory_facts_are_named(self):
        self.refuses("range x -f 'a < b' -f 'x > 0' -f 'b < a'", "b < a")

    def test_explain_narrows_each_arm(self):
        self.check(
            "explain 'Where(i < 8, i, -i)' -r i=0..9",
            "Where(i < 8, i, -i)  [-9, 7]\n"
            "├─ i < 8             {False, True}\n"
            "│  ├─ i              [0, 9]\n"
            "│  └─ 8              [8, 8]\n"
            "├─ i                 [0, 7]\n"
            "└─ -i                [-9, -8]\n"
            "   └─ i              [8, 9]",
        )
        _, tree, _ = symwalk("explain", "i > 2 and i < 5", "-r", "i=0..9")
        self.assertEqual(re.findall(r"─ i +(\[.*)", tree), ["[0, 9]", "[3, 9]"])
        _, tree, _ = symwalk("explain", "Piecewise((i, i < 3), (i, True))", "-r", "i=0..9")
        self.assertEqual(re.findall(r"^├─ i +(\[.*)", tree, re.M), ["[0, 2]", "[3, 9]"])

    def test_explain_draws_a_shared_node_once(self):
        _, tree, _ = symwalk("explain", "Max(i % 4, 2) * Max(i % 4, 2)")
        self.assertEqual((tree.count("─ i % 4"), tree.count("(drawn above)")), (1, 1))

    def test_c_function(self):
        _, code, _ = symwalk("c", "(int - 9) // n", "-r", "n=1..9", "--name", "row", "--narrow")
        main = 'int main(void) { printf("%d", (int)row(2, 4)); }'
        self.assertEqual(run_c(code + main), ["-2"])

    def test_c_pieces(self):
        _, code, _ = symwalk(*shlex.split("c 'i // (h*w)' -r i=0.. -r h=1.. -r w=1.. --loop i"))
        setup, inside = code.split("/* Inside: */\n")
        self.assertIn("h*w", setup)
        self.assertRegex(inside, r"^i / sw_t\d+\n$")
        _, _, message = symwalk("c", "int + 1", "--bare")
        self.assertIn("the C calls int ", message)

    def test_names_in_options_are_read_as_in_expressions(self):
        self.check("range x -r 'x\u00a0=\u00a00..5'", "[0, 5]")
        self.check("eval '長さ // 2' --float ' 長さ' --at '長さ\u202f= 3'", "1.0")
        self.check("""eval 'Symbol("a b")' --at 'Symbol("a b")=3'""", "3")
        self.check("""eval 'Symbol("x.size(0)")' --at 'x.size(0)=3'""", "3")
        self.refuses("prove 'x > 0 or x <= 0' --float x,y", "--float x,y: give one name")
        self.refuses("range x -r 'x y=0..5'", "repeat the option")

    def test_pasted_text(self):
        self.check("eval 'x\u00a0+\t1' --at x=1", "2")
        self.refuses("eval 'x \u2212 1' --at x=1", "typographic minus")
        self.refuses("eval x --at x=\u22121", "typographic minus")
        self.refuses("eval 'x ^ 2' --at x=1.5", "^ is XOR")
        self.refuses("eval 'x " + "長" * 50 + "'", "before '" + "長" * 40 + "'")

    def test_bad_input(self):
        self.refuses("eval 'x + y' --at x=1", "y")
        self.refuses("eval '1 // x' --at x=0", "x = 0")
        self.refuses("eval x --at x", "--at x: write NAME=VALUE")
        self.refuses("eval x --at =1", "name is missing")
        self.refuses("eval x --at x=1 --at x=2", "x already has a value")
        self.refuses("range x -r x=0:7", "NAME=LO..HI")
        self.refuses("range x -r x=0...7", "NAME=LO..HI")
        self.refuses("range x -r x=7..0", "the range of x is empty")
        self.refuses("range x -f 'x >'", "--fact: column 4")
        self.refuses("prove x", "not a condition")
        self.refuses("batch no-such-file", "cannot read no-such-file")
        self.refuses("batch .", "it is a folder")

    def test_bad_command_lines(self):
        self.refuses("", "Usage", 2)
        self.refuses("rnge x", "rnge", 2)
        self.refuses("range", "EXPR is required", 2)
        self.refuses("range x --bits 65", "--bits", 2)

    def test_output_that_is_lost_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([SYMWALK, "eval", "1"], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual((done.returncode, done.stderr), (1, b"symwalk: cannot write the output\n"))

    def test_version(self):
        self.assertRegex(symwalk("--version")[1], r"^symwalk \d+\.\d+\.\d+\n$")

    def test_the_examples_in_the_help_run(self):
        for command in ("", "eval", "range", "prove", "simplify", "explain", "c"):
            _, text, _ = symwalk(*command.split(), "--help")
            examples = re.findall(r"^  symwalk (?!batch)(.*)", text, re.M)
            self.assertTrue(examples)
            for example in examples:
                status, output, message = symwalk(*shlex.split(example))
                self.assertTrue(status in (0, 3, 4) and output and not message, example)


if __name__ == "__main__":
    unittest.main()
