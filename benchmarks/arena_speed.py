"""`auditor audit` on 1.67 million votes as rows of Parquet, beside DuckDB's count of them and two other tools (Linux).

The rows are those that the shipped arena's counts stand for, shuffled. Each rival has an environment of its own.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import AUDITOR, Cost, by_turns, report
from rivals import capped

RIVALS = {"arena-rank": "0.1.1", "arenakit": "0.1.1"}
WRITE = """
import sys, auditor, duckdb
duckdb.sql("set enable_progress_bar = false")
counts = auditor.read("arena-2024-08")
vote = "model_a, model_b, winner"
rows = f"select {vote}, hash({vote}, i) as luck from counts, unnest(range(count)) t(i)"
for name, more in (("votes", ""), ("voters", ", 'v' || (luck >> 20) % 300000 as voter")):
    duckdb.sql(f"copy (select * exclude luck {more} from ({rows}) order by luck) to '{sys.argv[1]}/{name}.parquet'")
duckdb.sql(f"copy (from '{sys.argv[1]}/votes.parquet' limit 27000) to '{sys.argv[1]}/few.csv'")
"""
COUNT = """
import sys, duckdb
duckdb.sql(f"select model_a, model_b, winner, count(*) from '{sys.argv[1]}' group by all").fetchall()
"""
ARENA_RANK = """
import sys, pandas
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset
votes = PairDataset.from_pandas(pandas.read_parquet(sys.argv[1]))
print(BradleyTerry(n_competitors=len(votes.competitors)).compute_ratings_and_cis(votes, significance_level=0.05))
"""
CAP = Cost(300, 4000)


def environment(folder: Path, name: str) -> Path:
    home = folder / f"rival-{name}"
    if not home.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "-q", f"{name}=={RIVALS[name]}", "pandas", "pyarrow"], check=True)
    return home / "bin"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--rivals", type=Path, help="also run the rivals once, from environments in this folder")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", WRITE, folder], check=True)
        votes, voters, few = (f"{folder}/{name}" for name in ("votes.parquet", "voters.parquet", "few.csv"))
        commands = {
            "DuckDB counts the rows": [sys.executable, "-c", COUNT, votes],
            "auditor audit": [AUDITOR, "audit", votes],
            "auditor audit, with 300,000 voters": [AUDITOR, "audit", voters],
            "auditor audit, 27,000 votes": [AUDITOR, "audit", few],
        }
        costs = dict(zip(commands, by_turns(list(commands.values()), options.runs), strict=True))
        for name, cost in costs.items():
            print(f"{name}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU, {cost.megabytes:.0f} MB", flush=True)
        if options.rivals:
            rank, kit = (environment(options.rivals, name) for name in RIVALS)
            for name, command in {
                "arena-rank": [f"{rank}/python", "-c", ARENA_RANK, votes],
                "arenakit, 27,000 votes": [f"{kit}/arenakit", "audit", few],
            }.items():
                before, (cost, stopped) = sum(os.times()[2:4]), capped(command, CAP)
                times = f"{cost.seconds:.1f} s, {sum(os.times()[2:4]) - before:.1f} s of CPU"
                print(f"{name}: {'stopped at ' * stopped}{times}, {cost.megabytes:.0f} MB", flush=True)
    floor, ours = costs["DuckDB counts the rows"], costs["auditor audit"]
    met = [report("Times DuckDB's count", ours.seconds / floor.seconds, 4), report("Megabytes", ours.megabytes, 500)]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
