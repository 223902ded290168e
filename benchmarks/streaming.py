"""The peak memory of pulling one 400 MB samples file of lm-evaluation-harness, as JSON Lines and as one array."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import AUDITOR, report, run

ITEMS, MEGABYTES, TIME = 12_032, 400, "2025-01-01T00-00-00.000000"


def write_run(folder: Path, *, array: bool) -> Path:
    results = {"results": {"quiz": {"acc,none": 0.5}}, "model_name": "model"}
    (folder / f"results_{TIME}.json").write_text(json.dumps(results))
    prompts = [f"Question and choice {i}. " * (MEGABYTES * 10**6 // ITEMS // 229) for i in range(10)]
    path = folder / f"samples_quiz_{TIME}.jsonl"
    with path.open("w") as file:
        file.write("[" * array)
        for i in range(ITEMS):
            row = {"doc_id": i, "doc": {"question": i}, "arguments": prompts, "resps": [], "acc": i % 2}
            file.write("," * (array and i > 0) + json.dumps(row) + "\n")
        file.write("]" * array)
    return path


def main() -> int:
    met = []
    for layout in ("lines", "array"):
        with TemporaryDirectory() as folder:
            size = write_run(Path(folder), array=layout == "array").stat().st_size / 1e6
            cost = run([AUDITOR, "pull", folder, "--as", "large", "--db", f"{folder}/store.duckdb"])
        met.append(report(f"{size:.0f} MB as {layout}, in {cost.seconds:.1f} s: peak MB", cost.megabytes, 500))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
