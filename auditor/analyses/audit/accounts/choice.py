"""What an account of gaps must offer, and the one that each kind of ranking has. Each is a module."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from auditor.analyses.answer.standing import Standing
from auditor.analyses.audit.accounts import bounded, measured
from auditor.analyses.audit.records import BenchmarkResult, PairResult, Settings
from auditor.model.kinds import Kind


class Account(Protocol):
    def resolution(
        self, pairs: Sequence[PairResult], benchmark: BenchmarkResult, settings: Settings, which: str
    ) -> Iterator[str]:
        """How far the evidence decides these gaps. `which` says which they are."""

    def first_leads(self, standings: Sequence[Standing]) -> Iterator[str]:
        """What is in doubt about the first leads of several rankings."""

    def needed_cell(self, pair: PairResult, benchmark: BenchmarkResult) -> str:
        """What would make a tested lead real."""

    def needed_note(self, pairs: Sequence[PairResult], benchmark: BenchmarkResult) -> Iterator[str]:
        """How to read those cells."""

    def figures(self, pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> dict[str, str]:
        """The cells that follow a gap in a table of statistics, by their headers."""

    def figures_legend(self, benchmark: BenchmarkResult) -> str: ...

    def after_call(self, pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
        """What follows the usual words of a pair's call."""

    def to_settle(self, pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]: ...

    def after_lenses(self, pair: PairResult) -> Iterator[str]:
        """What follows the list of what each lens found."""

    def details(self, pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
        """The figures of a pair that no table holds."""

    def details_legend(self, benchmark: BenchmarkResult) -> str: ...


ACCOUNTS: dict[Kind, Account] = {"items": measured, "votes": measured, "corpus": measured, "published": bounded}


def account_of(benchmark: BenchmarkResult) -> Account:
    return ACCOUNTS[benchmark.kind]
