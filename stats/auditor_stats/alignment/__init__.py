"""How well a judge follows human labels, and what labels are worth with its help."""

from auditor_stats.alignment.budget import LabelWorth, label_worth
from auditor_stats.alignment.report import AlignmentColumns, judge_alignment

__all__ = ["AlignmentColumns", "LabelWorth", "judge_alignment", "label_worth"]
