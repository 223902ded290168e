"""What the title of a published score says of it: which way is better, and whether a number of items can bound it."""

import re

from auditor_adapters.support.names import plain
from auditor_adapters.table.headers import named_like_a_loss

DOWN = re.compile(r"[↓⇓⬇▼]|downarrow|(lower|smaller|less)[ _-](is[ _-]|the[ _-]|= ?)?better", re.IGNORECASE)
UP = re.compile(r"[↑⇑⬆▲]|uparrow|(higher|larger|more)[ _-](is[ _-]|the[ _-]|= ?)?better", re.IGNORECASE)


def _words(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(alternatives)})(?![a-z])")


# These are in a unit of their own, so 8.1 is no percentage.
NO_SHARE = _words("perplexity|ppl|bp[bc]|bits.per.[a-z]+|fid|elo|rmse")
# Functions of sums or ranks over all items. One item can move them by far more than 1/N.
NO_MEAN = _words(
    r"(macro|micro)?f.?1(?!\d)(score)?|f.?(score|measure)|f0.5|precision|recall|macro|balanced|mcc|matthews|kappa",
    r"(sacre|sp)?bleu|chrf|cider|[wct]er|eer|ece|auc|auroc|auprc|map|ap.?\d\d|miou|median",
    "pearson|spearman|kendall|corr|correlation|r2|r²",
    NO_SHARE.pattern,
)
# Means of items that have no highest score.
NO_LIMIT = _words("loss|nll|mae|mse|latency|cost|seconds")
# Means of items that earn partial credit. Those of the first kind are seldom near 0 or 1.
GRADED = _words("rouge(l|lsum)?|meteor|comet|bertscore|bleurt")
PARTIAL = _words(GRADED.pattern, r"ndcg|mrr|(avg|mean)@\d+")
AVERAGE = _words(r"(avg|average)(?!@|.precision)")
# Alone, these are as likely to be a mean of items.
SUMMARY = _words("mean(?!@)|overall|total|aggregate")
# What a paper lists beside its scores.
NO_SCORE = _words("params?|parameters|size|year|rank|tokens|flops|shots?(?<!-shot)|cost|latency")


def says(title: str, *patterns: re.Pattern[str]) -> bool:
    """In 'chrF' a capital starts no word, and in 'testBLEU' it does."""
    spellings = title.lower(), re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower()
    return any(pattern.search(spelt) for pattern in patterns for spelt in spellings)


def says_lower_is_better(title: str) -> bool | None:
    """None unless the title states one direction."""
    down, up = bool(DOWN.search(title)), bool(UP.search(title))
    return None if down == up else down


def hints_lower_is_better(title: str) -> bool:
    return named_like_a_loss(title) or "bits_per" in plain(title)
