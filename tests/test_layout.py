"""The shape of the source. The order of its folders is import-linter's to hold, in `make lint`."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from typing import get_args

import pytest

import auditor
from auditor.analyses.audit.accounts.choice import ACCOUNTS
from auditor.analyses.audit.named_tests import TESTS
from auditor.model.kinds import WORDS, Kind, Words
from auditor_stats.base.choices import AuditTest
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
    assert "auditor.loading.targets" in graph["auditor.api.auditing"]
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()


def test_few_modules_lie_loose_and_none_hides_a_public_function():
    assert all(len(list(package.glob("*.py"))) <= 5 for package in PACKAGES)
    assert not {f"auditor.{name}" for name in auditor.__all__} & MODULES.keys()


def questions_of_kind(source):
    """Comparisons with the name of a kind, with a test that gives the kind away, or with a kind's words or account."""
    names = {*get_args(Kind), "bounds", "bradley-terry", "jackknife-t", "ppi-t"}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare):
            sides = [ast.unparse(side) for side in (node.left, *node.comparators)]
            named = names & {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
            of_kind = any(re.search(r"(kind|holds|test)$", side) for side in sides)
            of_words = any(re.search(r"(^|\.)(words(\.\w+)?|account|VOTES|PUBLISHED)$", side) for side in sides)
            if (named and of_kind) or of_words:
                yield ast.unparse(node)
        elif isinstance(node, ast.Call) and re.match(r"isinstance\(.*(Ranking|Gaps)\)$", ast.unparse(node)):
            yield ast.unparse(node)


@pytest.mark.parametrize(
    "question",
    [
        "part.kind == 'items'",
        "board.holds in ('votes', 'published')",
        "ranking.test != 'ppi-t'",
        "standing.words.item == 'vote'",
        "shown.account is bounded",
        "isinstance(ranking, VoteRanking)",
    ],
)
def test_a_question_of_kind_is_recognised(question):
    assert list(questions_of_kind(question)) == [question]


def test_no_caller_asks_a_ranking_for_its_kind():
    callers = (module for module in MODULES if module.startswith(("auditor.analyses", "auditor.workflows")))
    assert [(module, asked) for module in callers for asked in questions_of_kind(MODULES[module].read_bytes())] == []
    # A flag such as `voted` would be the kind under another name. These two each decide one thing.
    assert {name for name, value in vars(Words()).items() if not isinstance(value, str)} == {"one_scale", "can_lack"}


def test_each_kind_has_its_words_and_account_and_each_test_its_name():
    assert WORDS.keys() == ACCOUNTS.keys() == set(get_args(Kind))
    assert TESTS.keys() == set(get_args(AuditTest))


def test_a_board_is_read_before_scipy_is_needed():
    """The command line loads it meanwhile."""
    script = "import sys, auditor.loading.targets; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
