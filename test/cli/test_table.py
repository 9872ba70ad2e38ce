import unittest

from command import symwalk


class Table(unittest.TestCase):
    def test_rows_follow_the_loops(self):
        status, output, _ = symwalk("table", "(i*n + j - 5) // 7 % n", "-l", "i=200", "-l", "j=2*n",
                                    "--at", "n=31")
        rows = [f"{i},{j},{(i * 31 + j - 5) // 7 % 31}" for i in range(200) for j in range(62)]
        self.assertEqual((status, output.splitlines()), (0, ["i,j,value", *rows]))

    def test_every_type_and_size(self):
        for expr, values in [("i < 1", "True False"), ("i / 2", "0.0 0.5"),
                             ("i << 70", f"0 {2**70}")]:
            _, output, _ = symwalk("table", expr, "--loop", "i=2", "--no-header")
            self.assertEqual([row[2:] for row in output.split()], values.split())

    def test_an_empty_loop_has_no_rows(self):
        self.assertEqual(symwalk("table", "1 // i", "-l", "i=0"), (0, "i,value\n", ""))

    def test_the_rows_before_an_undefined_point_are_written(self):
        status, output, message = symwalk("table", "6 // (2 - i)", "-l", "i=5")
        self.assertEqual((status, output), (1, "i,value\n0,3\n1,6\n"))
        self.assertIn("at point 2", message)

    def test_mistakes_come_before_any_output(self):
        for options, words in [(["-l", "i"], "NAME=EXTENT"), (["-l", "i=-1"], "negative"),
                               (["-l", "i=0.5"], "no integer"), (["-l", "j=2"], "i"),
                               (["-l", "i=2", "-l", "i=3"], "twice")]:
            status, output, message = symwalk("table", "i", *options)
            self.assertEqual((status, output), (1, ""))
            self.assertIn(words, message)


if __name__ == "__main__":
    unittest.main()
