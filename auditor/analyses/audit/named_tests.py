"""What each test of a pair is called."""

from typing import NamedTuple

from auditor_stats.base.choices import AuditTest


class Named(NamedTuple):
    """`short` stands before "tests" in a method line or a caption, and `full` in a report's methods."""

    short: str
    full: str


TESTS: dict[AuditTest, Named] = {
    "mcnemar-mid-p": Named("McNemar mid-p", "McNemar's mid-p test, with Bonett-Price intervals"),
    "t": Named("paired t", "a paired t-test"),
    "ppi-t": Named("PPI++", "a t-test on the judge's scores after a PPI++ correction by human labels"),
    "jackknife-t": Named("paired jackknife t", "a paired t-test with a jackknife standard error"),
    "bounds": Named(
        "worst-case paired",
        "McNemar's mid-p test where the scores are counts of right answers, and otherwise a t- or z-test",
    ),
    "bradley-terry": Named("Bradley-Terry", "a t-test on the gap with sandwich errors"),
}
