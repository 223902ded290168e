import pandas as pd
import pytest

import auditor
from auditor.storage.exports.files import shipped
from tests.boards import assert_close, figures, shared

TABLES = [
    *("alpacaeval", "cruxeval-runs", "livecodebench", "mmlu-pro", "swe-bench-verified", "terminal-bench-2"),
    *("judge-hanna-coherence", "judge-nq301", "judge-summeval-coherence", "judge-wmt23-zhen"),
    *("open-llm-ifeval", "open-llm-math-hard", "open-llm-musr"),
]


def test_mmlu_pro_has_the_golden_figures():
    golden = pd.read_csv(shared("reference/golden/mmlu-pro-top10.csv"))
    result = auditor.audit(shared("data/mmlu-pro.parquet"), cluster_size="mean")
    with pytest.warns(auditor.AuditorWarning, match="only the top 10"):
        found = result.to_frame()[golden.columns]
    pd.testing.assert_frame_equal(found, golden, check_dtype=False, rtol=1e-6, atol=0)


def test_the_headline_counts(cli):
    page = cli.words("audit", "mmlu-pro", "--details")
    assert "Of the 9 gaps between neighbours shown, 1 is resolved, 5 are fragile and 3 are unresolved." in page
    assert "All 19 gaps between neighbours shown would need more" in cli.words(
        "audit", "swe-bench-verified", "--top", "20"
    )


@pytest.mark.parametrize("name", TABLES)
def test_every_table_fits_80_columns(cli, name):
    printed = cli("audit", shared(f"data/{name}.parquet"))
    lines = printed.splitlines()
    assert "broke off" not in " ".join(printed.split())
    assert len(lines) > 15
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("name", sorted(set(shipped()) - {"arena-2024-08", "aider-polyglot"}))
@pytest.mark.parametrize(
    "options",
    [{}, {"alpha": 0.01, "power": 0.9, "correction": "bh", "top": 30, "pairs": "all"}, {"average": "micro", "top": 0}],
)
def test_shipped_snapshots_equal_their_tables(name, options):
    own = {"average": "macro"} if name == "open-llm-musr" else {}
    table = "cruxeval-runs" if name == "cruxeval" else name
    expected = auditor.audit(shared(f"data/{table}.parquet"), **own | options)
    assert_close(figures(auditor.audit(name, **options)), figures(expected))


def test_the_shipped_arena_equals_its_counts():
    counts = shared("data/votes/votes-arena-2024-08-counts.parquet")
    expected = auditor.audit(counts, top=0, anchor="mixtral-8x7b-instruct-v0.1=1114")
    assert_close(figures(auditor.audit("arena-2024-08", top=0)), figures(expected))


def test_shipped_snapshots_are_small_and_credited():
    assert set(shipped()) == {
        "mmlu-pro",
        "swe-bench-verified",
        "open-llm-musr",
        "aider-polyglot",
        "open-llm-ifeval",
        "terminal-bench-2",
        "cruxeval",
        "arena-2024-08",
    }
    assert sum(path.stat().st_size for path in shipped().values()) < 1_000_000
    for name in shipped():
        credit = auditor.audit(name).source.credit
        assert any(licence in credit for licence in ("MIT", "Apache", "BSD"))
    assert auditor.audit("open-llm-musr").settings.average == "macro"
