"""An error names keywords in Python, flags on the command line, and keys in a watchlist."""

import ast
import pickle
import re
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

import auditor
from auditor.cli.commands import main
from auditor.options.keywords import in_keywords
from auditor_adapters.support.names import option
from auditor_adapters.support.wording import noting
from tests.boards import ROOT, table, write
from tests.harnesses import keyword_advice, lm_eval, right


def refusal(function, *arguments, **keywords):
    with pytest.raises(auditor.AuditorError) as refused:
        function(*arguments, **keywords)
    return refused.value


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("Leave out --missing common, or choose --models.", 'Leave out missing="common", or choose `models`.'),
        ("--top 1 shows no pair.", "top=1 shows no pair."),
        ("--exclude leaves nothing.", "`exclude` leaves nothing."),
        ("Give --range LOW HIGH, or --range -1 2.5.", "Give range=(LOW, HIGH), or range=(-1, 2.5)."),
        ("Add --match row --lower-is-better --no-guard.", 'Add match="row", lower_is_better=True, guard=False.'),
        ("Add --value a=1 --value 'b c='.", 'Add value=["a=1", "b c="].'),
        ("Add --cluster-column none, or --item-column NAME.", 'Add cluster_column="none", or item_column=NAME.'),
        ("Store with --as NAME, or look with --dry-run.", "Store with name=NAME, or look with dry_run=True."),
        ("Lower --top, or stream them with --format csv.", "Lower `top`, or stream them with `auditor.stream_pairs`."),
        ("`auditor alignment` gives it.", "`auditor.judge_alignment` gives it."),
        ("Use `compare --by prompt_2`.", 'Use `auditor.compare(..., by="prompt_2")`.'),
        ("First: `auditor pull SOURCE --as NAME`.", "First: `auditor.pull(SOURCE, name=NAME)`."),
        ("Run lm_eval with --log_samples and --output_path, or with --save-details.", None),
        ("The models' runs/--top/x and --top.csv hold '--top', \"it's --top\" and models--top.", None),
    ],
)
def test_flags_become_keywords(flags, keywords):
    assert in_keywords(flags) == (keywords or flags)


@given(st.text(min_size=1) | st.sampled_from(["leaves", "--top", "a.", "it's", "NAME", "x --top 3", "`auditor a`"]))
def test_advice_about_any_name_can_be_pasted(name):
    with noting():
        said = in_keywords(f"Add {option('--exclude', name)} or mend it.")
    assert keyword_advice(said) == {"exclude": name}
    assert said.endswith('" or mend it.')


def test_no_message_in_the_source_keeps_a_flag():
    flags = {flag for command in main.commands.values() for option in command.params for flag in option.opts}
    kept, seen = [], 0
    for file in (*(ROOT / "auditor").rglob("*.py"), *(ROOT / "adapters").rglob("*.py")):
        for raised in (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Raise)):
            for node in ast.walk(raised):
                if isinstance(node, ast.Constant) and "--" in str(node.value) and file.parent.name != "cli":
                    seen += 1
                    kept += [
                        (file.name, flag) for flag in re.findall(r"--[\w-]+", in_keywords(node.value)) if flag in flags
                    ]
    assert seen > 50
    assert kept == []


def test_each_caller_gets_its_own_spelling(cli):
    error = refusal(auditor.audit, "mmlu-pro", min_gap=-1)
    assert str(error).startswith("`min_gap` must be above 0")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
    assert "--min-gap must be above 0" in cli.error("audit", "mmlu-pro", "--min-gap=-1", status=2)
    watchlist = write("w.toml", '[[board]]\nname = "b"\nsource = "s.csv"\nhuman = "h"\nmissing = "wrong"')
    assert str(refusal(auditor.check, watchlist)) in cli.error("check", watchlist)


def test_a_traceback_has_no_flags_either():
    error = refusal(auditor.audit, write("s.csv", "A,B\n1,0\n0,1\n1,1\n"))
    assert "--match" not in "".join(traceback.format_exception(error))
    assert auditor.audit("s.csv", **keyword_advice(error)).pairs[0].n == 3


def test_a_model_or_file_named_like_a_flag_keeps_its_name():
    apart = table({"--top": [1, 0, 1, None, None, None], "b": [None, None, None, 1, 0, 0]})
    said = str(refusal(auditor.compare, apart))
    assert "--top" in said
    assert "unpaired=True" in said
    assert str(refusal(auditor.audit, write("my --seed 3 run.csv", "x\n"))).startswith("my --seed 3 run.csv ")
    lm_eval("--top", {"t": right(5, 20)}, folder="results/a")
    assert "`top`" not in str(refusal(auditor.audit, "results"))


def test_warnings_keep_their_flags():
    result = auditor.audit(table({"a": right(5, 20), "b": [*right(9, 19), None]}))
    assert any("--missing pairwise" in warning["message"] for warning in result.to_dict()["warnings"])
