"""How well a judge follows human labels, and what labels are worth with its help."""

from auditor_stats.alignment.budget import LabelBudget, label_budget
from auditor_stats.alignment.report import Alignment, judge_alignment

__all__ = ["Alignment", "LabelBudget", "judge_alignment", "label_budget"]
