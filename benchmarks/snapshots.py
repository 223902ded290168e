"""A generated board that grows over 100 checks: the disk that its snapshots take, and the time of the last check."""

import shutil
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from processes import AUDITOR, report, run

import auditor

SNAPSHOTS, MODELS, ITEMS, RUNS = 100, 50, 20_000, 5
WATCHLIST = '[[board]]\nname = "b"\nsource = "scores.parquet"\n[[board.claim]]\nmodel = "model-1"\nbest = true\n'


def write_board(path: Path, step: int) -> None:
    """Each step adds items and regrades a few scores, and every fourth adds a model."""
    duckdb.sql(
        f"""select 'model-' || m as model, md5(i::varchar) as item, 'subject-' || i % 20 as cluster,
        (hash(m, i, hash(i, m) % 200000 <= {step}) % 1000 < 500 + 2 * m)::int as score
        from range({MODELS - (SNAPSHOTS - step) // 4}) models(m), range({ITEMS * step // SNAPSHOTS}) items(i)"""
    ).write_parquet(str(path))


def main() -> int:
    with TemporaryDirectory() as name:
        folder = Path(name)
        watchlist, grown, fresh, copy = (folder / name for name in ("w.toml", "grown.db", "fresh.db", "copy.db"))
        watchlist.write_text(WATCHLIST)
        for step in range(1, SNAPSHOTS + 1):
            write_board(folder / "scores.parquet", step)
            if step < SNAPSHOTS:
                auditor.check(watchlist, db=grown)
        times: dict[Path, list[float]] = {copy: [], fresh: []}
        for _ in range(RUNS):
            shutil.copy(grown, copy)
            fresh.unlink(missing_ok=True)
            for db, seconds in times.items():
                # The claim is false, and so the check exits 3.
                seconds.append(run([AUDITOR, "check", str(watchlist), "--db", str(db)], status=3).seconds)
        assert len(auditor.history("b", db=copy).snapshots) == SNAPSHOTS
        sizes = [db.stat().st_size / 1e6 for db in times]
    last, first = map(statistics.median, times.values())
    print(f"100 snapshots: {sizes[0]:.1f} MB, {last:.2f} s; the last alone: {sizes[1]:.1f} MB, {first:.2f} s")
    return 0 if all([report("disk", sizes[0] / sizes[1], 3), report("time", last / first, 2)]) else 1


if __name__ == "__main__":
    sys.exit(main())
