"""Models whose losses are divided by different lengths of the same text, as two tokenisers give."""

from collections.abc import Iterator, Sequence

import numpy as np

from auditor.errors import InputError
from auditor_adapters.core.metrics import CORPUS
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing
from auditor_stats.base.arrays import Floats, divide

# A token at the start of an item, and one at its end.
SPECIAL_TOKENS = 2
# Apart from those, as a share of the length. It leaves room for a start token in each window of a long text.
TRIVIAL = 0.01


def unlike_lengths(loss: Floats, length: Floats, models: Sequence[str], metric: str, where: str) -> Iterator[Notice]:
    """Both are models x items, with NaN where a model lacks an item."""
    known = ~np.isnan(length)
    # Each item's length is held against that of the first model that has it.
    first = known.argmax(axis=0)
    extra = length - length[first, np.arange(len(first))]
    if not (unlike := np.flatnonzero((np.abs(extra) > 0).any(axis=1)).tolist()):
        return
    loss, length = np.nan_to_num(loss), np.nan_to_num(length)
    # Each row's totals on the items that it shares with each column.
    losses, lengths = loss @ known.T, length @ known.T

    def refusal(one: int, other: int, why: str) -> InputError:
        shared = count(int((known[one] & known[other]).sum()), "item")
        fix = (
            "Divide by what no tokeniser changes: bytes, with --metric bits-per-byte, or a column of words, with --per."
            if metric == "perplexity"
            else "Give every model the same count of an item's bytes."
        )
        return InputError(
            f"{where}: the same {shared} have a length of {lengths[one, other]:,.0f} for {models[one]} and "
            f"{lengths[other, one]:,.0f} for {models[other]}, {why}. So their {CORPUS[metric].title} cannot be "
            f"compared. {fix} Or choose models that count alike with --models."
        )

    for model in unlike:
        shared = known[model] & (first != model)
        own = extra[model, shared]
        beyond = np.abs(own - np.clip(np.median(own), -SPECIAL_TOKENS, SPECIAL_TOKENS))
        if beyond.sum() > TRIVIAL * length[model, shared].sum():
            raise refusal(model, first[shared][np.abs(own).argmax()], "and differ item by item, as with two tokenisers")
    rates = divide(losses, lengths)
    # A count that is a little higher on every item would make a lead that no test takes for luck.
    for one, other in np.argwhere((rates < rates.T) & (losses >= losses.T) & (lengths > lengths.T))[:1]:
        raise refusal(one, other, f"and only that puts {models[one]} ahead")
    most = np.nanmax(divide(lengths, lengths.T)) - 1
    yield Notice(
        "unlike_lengths",
        f"The items' lengths differ a little for {listing(models[i] for i in unlike)}, as with a start token. That "
        f"moves a model's loss per unit of length by up to {100 * most:.2g}%, and changes no pair's order.",
    )
