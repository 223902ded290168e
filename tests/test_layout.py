"""The shape of the source. The order of its folders is import-linter's to hold, in `make lint`."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import auditor
from tests.boards import ROOT

PACKAGES = [ROOT / "auditor", ROOT / "adapters" / "auditor_adapters", ROOT / "stats" / "auditor_stats"]
MODULES = {
    ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for package in PACKAGES
    for file in package.rglob("*.py")
}


def imported_by(file):
    """Also inside functions, and for type checking only."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (name.name for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, file
            yield from (
                part if (part := f"{node.module}.{name.name}") in MODULES else node.module for name in node.names
            )


def test_no_imports_run_in_a_circle():
    graph = {module: MODULES.keys() & imported_by(file) for module, file in MODULES.items()}
    assert "auditor.loading.targets" in graph["auditor.api"]
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()


def test_few_modules_lie_loose_and_none_hides_a_public_function():
    assert all(len(list(package.glob("*.py"))) <= 5 for package in PACKAGES)
    assert not {f"auditor.{name}" for name in auditor.__all__} & MODULES.keys()


def test_a_board_is_read_before_scipy_is_needed():
    """The command line loads it meanwhile."""
    script = "import sys, auditor.loading.targets; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
