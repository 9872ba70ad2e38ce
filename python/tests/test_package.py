import ast
import doctest
import importlib.resources
import pathlib
import subprocess
import sys
import unittest

import symwalk

DOCS = pathlib.Path(__file__).parents[2] / "docs"


def public(names):
    return {name for name in names if not name.startswith("_")}


def declared(body):
    return public(
        node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_")
        for node in body
    )


def stub(name):
    return ast.parse((importlib.resources.files("symwalk") / name).read_text()).body


class Package(unittest.TestCase):
    def test_the_stubs_declare_what_there_is(self):
        self.assertEqual(declared(stub("ops.pyi")), public(vars(symwalk.ops)))
        core = stub("_core.pyi")
        self.assertEqual(declared(core) | {"ops"}, public(vars(symwalk._core)))
        for node in core:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                self.assertEqual(
                    declared(node.body), public(vars(getattr(symwalk._core, node.name)))
                )

    def test_importing_it_loads_nothing_heavy(self):
        code = "import sys, symwalk; print({'numpy', 'sympy', 'torch'} & set(sys.modules))"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", code]), b"set()\n")

    def test_the_manual(self):
        text = (DOCS / "python.md").read_text().replace("```", "")
        examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
        failed, tried = doctest.DocTestRunner().run(examples)
        self.assertEqual((failed, tried > 10), (0, True))
