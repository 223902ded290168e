"""The whole `auditor report` process against `auditor audit`, and the size of its pages, on the shipped boards."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import AUDITOR, by_turns, report, run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=11)
    given = parser.parse_args()

    with TemporaryDirectory() as folder:
        mmlu, musr = Path(folder) / "mmlu-pro.html", Path(folder) / "musr.html"
        # An empty store, since a stored board would take the place of the shipped one of its name.
        store = ["--db", str(Path(folder) / "store.duckdb")]
        audit, page = by_turns(
            [[AUDITOR, "audit", "mmlu-pro", *store], [AUDITOR, "report", "mmlu-pro", "-o", str(mmlu), *store]],
            given.runs,
        )
        whole = run([AUDITOR, "report", "open-llm-musr", "--top", "0", "-o", str(musr), *store])
        print(f"MMLU-Pro audit: {audit.seconds:.3f} s, report: {page.seconds:.3f} s; MuSR: {whole.seconds:.3f} s")
        met = [
            report("MMLU-Pro, report / audit", page.seconds / audit.seconds, 6),
            report("MMLU-Pro, page MB", mmlu.stat().st_size / 1e6, 1),
            report("MuSR with --top 0, page MB", musr.stat().st_size / 1e6, 5),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
