"""Where one model stands against every other."""

from collections import Counter

import numpy as np

from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import Focus
from auditor.rankings.calls import has_winner
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.sample_size import size_constant


def focus_on(model: str, board: Leaderboard, family: Family) -> Focus:
    """The lead that is needed is the least that would be real, if the gap's error stayed as it is."""
    leads = [(pair, (pair.gap or 0) * (1 if pair.a == model else -1)) for pair in board.pairs]
    outcomes = Counter(
        ("beats" if lead > 0 else "beaten") if has_winner(p, board.settings.alpha) else p.call for p, lead in leads
    )
    # The level at which a pair that is not yet told apart would be tested.
    errors = float(np.sqrt(size_constant(family.level(np.ones(1))[0], board.settings.power)))
    short = [
        (errors * pair.se - lead, errors * pair.se, pair.b if pair.a == model else pair.a)
        for pair, lead in leads
        if pair.se is not None and not (lead > 0 and pair.multiplicity_resolved)
    ]
    gain, needed, rival = max((entry for entry in short if entry[0] > 0), default=(None, None, None))
    return Focus(
        board.benchmark.benchmark,
        model,
        model in board.benchmark.summary.best_set,
        beats=outcomes["beats"],
        beaten_by=outcomes["beaten"],
        too_close=outcomes["too_close"],
        too_few_items=outcomes["too_few_items"],
        rival=rival,
        lead_needed=needed,
        gain_needed=gain,
        depends=outcomes["depends"],
    )
