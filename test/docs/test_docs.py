"""Holds the README and the docs to the product: their code, their commands and their links."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCE_FOLDERS = ["examples", "handlers", "lib", "python", "shapes", "test", "tools"]
COMMAND_AND_OUTPUT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
WITH_COMMAND = os.environ | {
    "PATH": str(Path(os.environ["SYMWALK"]).parent) + os.pathsep + os.environ["PATH"]
}


def blocks(language):
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for block in re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S):
            yield page.name, block


def unindented(text):
    return "\n" + "".join(line.strip() + "\n" for line in text.splitlines() if line.strip())


class Docs(unittest.TestCase):
    maxDiff = None

    def test_cpp_is_from_a_compiled_file_or_is_a_program_that_runs(self):
        files = (file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*.[ch]pp"))
        sources = [unindented(file.read_text(encoding="utf-8")) for file in files]
        for page, block in blocks("cpp"):
            excerpt = unindented(block)
            if any(excerpt in source for source in sources):
                continue
            with self.subTest(page), tempfile.TemporaryDirectory() as folder:
                self.assertTrue("int main(" in block, f"no source file has these lines:\n{block}")
                Path(folder, "main.cpp").write_text(block, encoding="utf-8")
                compiler, flags = (shlex.split(os.environ[name]) for name in ("COMPILER", "FLAGS"))
                subprocess.run([*compiler, "main.cpp", *flags], cwd=folder, check=True)
                subprocess.run(["./a.out"], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def test_commands_print_what_is_shown(self):
        for page, block in blocks("console"):
            for command, shown in COMMAND_AND_OUTPUT.findall(block):
                if not re.search(r"(^|\| *)symwalk ", command):
                    continue
                with self.subTest(page=page, command=command):
                    done = subprocess.run(
                        ["bash", "-c", "exec 2>&1\n" + command],
                        cwd=ROOT,
                        env=WITH_COMMAND,
                        stdout=subprocess.PIPE,
                        encoding="utf-8",
                    )
                    self.assertEqual(done.stdout.rstrip(), shown.rstrip())

    def test_the_demo_runs(self):
        demo = ROOT / "examples/demo.sh"
        self.assertIn(b"int64_t f(", subprocess.check_output([demo], env=WITH_COMMAND))

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")

    def test_the_readme_lists_every_page(self):
        readme = PAGES[0].read_text(encoding="utf-8")
        self.assertEqual([p.name for p in PAGES[1:] if f"(docs/{p.name})" not in readme], [])

    def test_every_op_is_described(self):
        table = (ROOT / "lib/include/symwalk/ops.hpp").read_text(encoding="utf-8")
        page = (ROOT / "docs/expressions.md").read_text(encoding="utf-8")
        names = re.findall(r"^  ROW\((\w+),", table, re.M)
        self.assertIn("floordiv", names)
        self.assertEqual([name for name in names if f"`{name}`" not in page], [])


if __name__ == "__main__":
    unittest.main()
