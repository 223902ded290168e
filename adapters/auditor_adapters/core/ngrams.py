"""The counts behind BLEU and chrF, which are sacrebleu's own, with its default settings."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from auditor_adapters.core.provenance import Notice

# Thai, kana and Chinese characters.
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")


class Ngrams(NamedTuple):
    """`scores` are those of each output by itself, whose mean is not the corpus's score."""

    counts: list[tuple[float, ...]]
    scores: list[float]
    signature: str


class References:
    """Each item's references, tokenised once for all models."""

    def __init__(self, metric: str, references: Sequence[Sequence[str]]) -> None:
        from sacrebleu.metrics.bleu import BLEU
        from sacrebleu.metrics.chrf import CHRF

        streams: list[Any] = [
            [own[i] if i < len(own) else None for own in references] for i in range(max(map(len, references)))
        ]
        self._references, self._is_bleu = references, metric == "bleu"
        # `force` only silences a log message about text that looks tokenised.
        self._whole = BLEU(references=streams, force=True) if self._is_bleu else CHRF(references=streams)
        self._single = BLEU(effective_order=True) if self._is_bleu else self._whole

    def ngrams(self, outputs: Sequence[str]) -> Ngrams:
        # sacrebleu's own significance tests use these two, and it has no public way to an item's counts.
        counts = self._whole._extract_corpus_statistics(outputs, None)
        scores = [self._single._compute_score_from_stats(own).score for own in counts]
        return Ngrams([tuple(own) for own in counts], scores, self._whole.get_signature().format())

    def cautions(self) -> Iterator[Notice]:
        text = "".join(own[0] for own in self._references[:200])
        if self._is_bleu and 3 * len(UNSPACED.findall(text)) > len(text):
            yield Notice(
                "unspaced_text",
                "BLEU splits words at spaces here, which these references mostly lack, so it says little. "
                "Use --metric chrf.",
            )
