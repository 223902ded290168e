"""Comparisons of a few models on small or judged evaluations, with methods chosen from the data."""

from auditor_stats.comparison.factorial import FactorComparison, compare_factors
from auditor_stats.comparison.one_factor import compare
from auditor_stats.comparison.pareto import ParetoFront, pareto_front
from auditor_stats.comparison.results import ComparisonColumns

__all__ = ["ComparisonColumns", "FactorComparison", "ParetoFront", "compare", "compare_factors", "pareto_front"]
