"""A program that was written against the last release keeps working. `interface.json` changes only at a release."""

import json

import pytest

import auditor
import auditor_adapters
from auditor.cli.commands import main
from tests import interface
from tests.boards import ROOT

RELEASED = json.loads((ROOT / "tests" / "auditor" / "released" / "interface.json").read_text())
# A new public name is a promise too, so it is listed here until the next release.
ADDED = {
    "auditor": [
        "FocusAudit",
        "Order",
        "order",
        "AuditorWarning",
        "read",
        "Diff",
        "diff",
        "Site",
        "site",
    ],
    "auditor_adapters": [],
}
PACKAGES = pytest.mark.parametrize("package", [auditor, auditor_adapters], ids=lambda package: package.__name__)


def assert_takes_the_same_calls(now, released, where):
    def positional(arguments):
        return [name for name, kind, _ in arguments if kind.startswith("POSITIONAL")]

    assert positional(now)[: len(positional(released))] == positional(released), where
    defaults = {name: default for name, _, default in now}
    for name, _, default in released:
        assert name in defaults, f"{where} lost {name}"
        assert defaults.pop(name) == default or default in ("required", "optional"), f"{where}: {name}"
    required = {name for name, _, default in released if default == "required"}
    assert {name for name, _, default in now if default == "required"} <= required, where


@PACKAGES
def test_the_exports_are_exactly_the_released_and_the_added_ones(package):
    released = RELEASED["packages"][package.__name__]
    assert sorted(package.__all__) == sorted([*released["functions"], *released["classes"], *ADDED[package.__name__]])


@PACKAGES
def test_functions_keep_their_arguments(package):
    now = interface.names_of(package)["functions"]
    for name, arguments in RELEASED["packages"][package.__name__]["functions"].items():
        assert_takes_the_same_calls(now[name], arguments, name)


@PACKAGES
def test_classes_keep_their_fields_and_methods(package):
    now = interface.names_of(package)["classes"]
    for name, released in RELEASED["packages"][package.__name__]["classes"].items():
        assert_takes_the_same_calls(now[name]["fields"], released["fields"], name)
        assert set(released["bases"]) <= set(now[name]["bases"]), name
        assert set(released["attributes"]) <= set(now[name]["attributes"]), name
        for method, arguments in released["methods"].items():
            assert_takes_the_same_calls(now[name]["methods"][method], arguments, f"{name}.{method}")


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_commands_keep_their_flags(command):
    now = interface.flags_of(main.commands[command])
    for flag, released in RELEASED["commands"][command].items():
        kept = now.pop(flag)
        assert set(released["choices"]) <= set(kept["choices"]), flag
        assert kept["repeatable"] >= released["repeatable"], flag
        widened = {"choices": None, "repeatable": None}
        assert kept | widened == released | widened, flag
    assert not any(new["required"] for new in now.values())


def test_json_keeps_its_keys_and_csv_its_columns_in_place():
    now = interface.outputs()
    for command, released in RELEASED["outputs"].items():
        assert set(released["keys"]) <= set(now[command]["keys"]), command
        assert now[command]["columns"][: len(released["columns"])] == released["columns"], command
