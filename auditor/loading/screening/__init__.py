"""Finding what is not a score among the scores, whichever reader they came from. `docs/screening.md` has the rules."""

from collections.abc import Callable
from dataclasses import dataclass

from auditor.errors import InputError
from auditor.loading.rows import ScoreRows
from auditor.loading.screening.grid import Grid, is_graded
from auditor.loading.screening.scales import Misfit, misfits
from auditor.loading.screening.totals import totals_in
from auditor_adapters.core.metrics import RATIO
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.names import quoted
from auditor_adapters.support.sql import among, literal

LEFT_OUT = "not_scores"


@dataclass(frozen=True)
class Screen:
    """What was `stored` must stay readable, so there a refusal is only a warning."""

    scores: Scores
    where: str
    stored: bool

    def sift(
        self, rows: ScoreRows, scoring: Scoring, read_again: Callable[[], ScoreRows]
    ) -> tuple[ScoreRows, list[Notice]]:
        """One benchmark's rows without totals and row numbers, which are taken out of `scores` too."""
        benchmark, notices = rows.benchmark, list[Notice]()
        # Weights put a harness's scores outside 0 to 1 on purpose.
        while not scoring.weighted and (is_graded(rows.score).any() or self.scores.has_wide_table):
            grid = Grid.of(self.scores, benchmark, rows)
            if isinstance(found := totals_in(grid), list):
                doubts = [*found, *misfits(grid, scoring.range, of_ratio=scoring.metric == RATIO)]
                return rows, notices + [self.warning(misfit, benchmark) for misfit in doubts]
            named = among(found.kind, found.names)
            self.scores.keep(f"not (benchmark = {literal(benchmark)} and {named})")
            notices.append(Notice(LEFT_OUT, f"Not read as {found.kind}s: {quoted(found.names, 20)}. {found.reason}"))
            del grid
            rows = read_again()
        return rows, notices

    def warning(self, misfit: Misfit, benchmark: str = "") -> Notice:
        if misfit.refused and not self.stored:
            place = f"{self.where}, benchmark {benchmark!r}" if benchmark else self.where
            raise InputError(f"{place}: {misfit.finding} {misfit.fix}")
        said = misfit.finding[0].upper() + misfit.finding[1:]
        return Notice("odd_scores", f"{said} {misfit.fix}".strip())
