"""The most that is read. Each limit lies above what real boards need; `docs/limits.md` gives the reasons."""

from dataclasses import dataclass

from auditor_adapters.support.errors import ContentError, SourceError


@dataclass(frozen=True)
class Limit:
    most: int
    counted: str
    fix: str

    def check(self, found: int, where: str) -> None:
        """Call this before the memory for `found` things is taken."""
        if found > self.most:
            raise ContentError(f"{where} has {found:,} {self.counted}, and the limit is {self.most:,}.", self.fix)

    def passed(self, where: str) -> SourceError:
        """The error for something that is not read to its end."""
        return ContentError(f"{where} has over {self.most:,} {self.counted}, which is the limit.", self.fix)


_NARROW = "Narrow it with --models or --benchmark."

MODELS = Limit(10_000, "models", "Check that the model column holds the models' names, or narrow it with --models.")
# A fit inverts a matrix of them.
VOTED_MODELS = Limit(2_000, "models with votes", "Check that the two columns hold names, or narrow it with --models.")
PAIRS = Limit(200_000_000, "pairs of models in its benchmarks", f"{_NARROW} --group joins benchmarks.")
CELLS = Limit(250_000_000, "cells (models x items)", f"Check that all models use the same item ids. {_NARROW}")
SCORES = Limit(250_000_000, "scores", "Split it by benchmark.")
HELD_PAIRS = Limit(1_000_000, "pairs to show", "Lower --top, or stream them with --format csv.")
JUDGED_CELLS = Limit(5_000_000, "cells for a comparison or a label sheet", f"{_NARROW} `audit` takes larger boards.")
# Reading an export takes 32 bytes for each.
SUMS = Limit(50_000_000, "sums for an export (models² x clusters)", _NARROW)
LINE = Limit(16_000_000, "bytes in one line", "Remove the long text, or save the table as Parquet.")
RECORD = Limit(64_000_000, "characters in one record", "If it is damaged, write it again; or save a table of scores.")
UNPACKED_TEXT = Limit(10_000_000_000, "bytes when unpacked", "Save the table as Parquet.")
DOCUMENT = Limit(1_000_000_000, "bytes in one unpacked document", "Save its scores as a table, in CSV or Parquet.")
