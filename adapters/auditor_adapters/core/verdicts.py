"""Words where scores should be, and the --value options that they suggest."""

import re
from collections.abc import Sequence

from auditor_adapters.support.names import option

# Read with no option, in any case.
WORDS = dict.fromkeys(("true", "yes", "pass", "passed", *"✓✔✅", "✔\ufe0f"), 1.0)
WORDS |= dict.fromkeys(("false", "no", "fail", "failed", *"✗✘❌"), 0.0)
UNGRADED = "Answers must be graded first: give each a score, such as 1 for right and 0 for wrong."
RIGHT = re.compile(r"correct|right|success(ful)?|succeeded|ok|win|won|solved|resolved|accepted|good|y|t|[✓✔✅]\ufe0f?")
HALF = re.compile(r"partial(ly.correct)?|tie|draw")
WRONG = re.compile(r"(in|not.)correct|wrong.*|fail.*|los[st]|un(re)?solved|rejected|bad|n|f|x|[✗✘❌]")
MISSING = re.compile(r"#?n/?a|nan|<na>|null|none|missing|skipped|.*error.*|time.?out|[-–—?.]+|#.*")
# Inspect's letters for correct, partly correct and incorrect.
GRADES = {"c": "1", "p": "0.5", "i": "0"}
MOST_NAMED = 5


def are_verdicts(words: Sequence[str]) -> bool:
    """Whether these different words say right and wrong, and are no free text or answers."""
    lower = [word.lower() for word in words]
    if len(lower) > 12 or are_choices(words):
        return False
    return set(lower) >= {"c", "i"} or any(RIGHT.fullmatch(w) or (len(w) > 1 and WRONG.fullmatch(w)) for w in lower)


def are_choices(words: Sequence[str]) -> bool:
    """Such as A, B and C."""
    letters = {word.lower().strip("()") for word in words}
    return len(letters & set("abd")) > 1 and 2 * sum(len(letter) == 1 for letter in letters) > len(letters)


def value_options(words: Sequence[str], *, beside_numbers: bool) -> list[str]:
    """A likely reading. Among numbers, an unknown word marks a missing score; among verdicts, a wrong answer."""
    lower = {word: word.lower().rstrip(".!") or word for word in words}
    if set(lower.values()) <= GRADES.keys() and not beside_numbers:
        return [option("--value", f"{word}={GRADES[own]}") for word, own in lower.items()]
    known = ((RIGHT, "1"), (HALF, "0.5"), (MISSING, ""), *([(WRONG, "0")] if beside_numbers else []))
    given = {word: score for pattern, score in known for word, own in lower.items() if pattern.fullmatch(own)}
    if others := [word for word in words if word not in given]:
        few = beside_numbers and len(others) <= MOST_NAMED
        given |= dict.fromkeys(others if few else "*", "" if beside_numbers else "0")
    return [option("--value", f"{word}={score}") for word, score in list(given.items())[-2 * MOST_NAMED :]]
