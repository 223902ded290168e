"""Every warning that the source can give has a meaning, and every meaning has a warning."""

import ast
from fnmatch import filter as matching

import pytest

from auditor.model.warning_codes import MEANINGS
from tests.boards import ROOT

# What makes a warning, and the place of the code among its arguments.
MAKERS = {"Notice": 0, "ErrorsNotice": 0, "Caution": 0, "warn": 0, "lacks": 1}
THEN = "in MEANINGS in auditor/model/warning_codes.py. Then run `python docs/generate.py`."


def codes_in(source):
    """Each code with its line. A part that is filled in later is a *."""
    tree = ast.parse(source)
    constants = {ast.unparse(node.targets[0]): node.value for node in tree.body if isinstance(node, ast.Assign)}

    def values(code):
        match code:
            case ast.Constant(text):
                return [text]
            case ast.IfExp(_, one, other):
                return values(one) + values(other)
            case ast.JoinedStr(parts):
                return ["".join(part.value if isinstance(part, ast.Constant) else "*" for part in parts)]
            case ast.Name(name) if name in constants:
                return values(constants[name])
            case ast.Starred() | ast.Name("code") | ast.Attribute(attr="code"):
                # It passes on a warning that was made elsewhere.
                return []
        return [f"{ast.unparse(code)} (write the code out where the warning is made)"]

    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        if name in MAKERS and ast.unparse(call.func) != "warnings.warn":
            given = [keyword.value for keyword in call.keywords if keyword.arg == "code"] or call.args[MAKERS[name] :]
            yield from ((code, call.lineno) for first in given[:1] for code in values(first))


@pytest.fixture(scope="module")
def emitted():
    files = [file for package in ("auditor", "adapters", "stats") for file in (ROOT / package).rglob("*.py")]
    return {code: f"{file.relative_to(ROOT)}:{line}" for file in files for code, line in codes_in(file.read_bytes())}


def test_the_search_finds_each_way_to_give_a_code():
    source = (
        "A = 'a'\nNotice(A, m)\nCaution('b' if x else 'c', m)\nf.lacks(m, 'd', m)\nNotice(code=f'e_{x}')\nf.warn(g())"
    )
    *found, unknown = (code for code, _ in codes_in(source))
    assert found == ["a", "b", "c", "d", "e_*"]
    assert unknown.startswith("g() ")


def test_every_code_has_a_meaning(emitted):
    lacking = {code: place for code, place in emitted.items() if not matching(MEANINGS, code)}
    assert not lacking, f"Give each of {lacking} one plain sentence {THEN}"


def test_every_meaning_is_of_a_code_that_is_given(emitted):
    unused = MEANINGS.keys() - {known for code in emitted for known in matching(MEANINGS, code)}
    assert not unused, f"Nothing gives the warnings {sorted(unused)}. Delete their entries {THEN}"
