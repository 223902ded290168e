"""What an export's parts are called, how one is known, and where the shipped ones lie."""

import tomllib
from pathlib import Path

# Version 2 adds metrics that are no plain means, published scores and votes.
# Other boards are still written as 1, which every release reads.
FORMAT_VERSION = 2
MANIFEST = "leaderboard-auditor.json"
SUFFIX = ".tally"
SUMS = ("n", "totals", "squares", "products")


def shipped() -> dict[str, Path]:
    """The snapshots that come with the package: inside it in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[2]
    folder = package / "snapshots" if (package / "snapshots").is_dir() else package.parent / "snapshots"
    return {path.stem: path for path in sorted(folder.glob(f"*{SUFFIX}"))}


def when_taken(name: str) -> str | None:
    """Of a shipped snapshot, whose table had no date: how far its results go, or else its source's commit."""
    return tomllib.loads(shipped()[name].with_name("taken.toml").read_text("utf-8")).get(name)


def is_export(path: Path) -> bool:
    """An export starts with its manifest, so it is known under any name, and when cut off."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(30 + len(MANIFEST))[30:] == MANIFEST.encode() or path.suffix == SUFFIX
