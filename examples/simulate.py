"""Write the guides' example files. Every score and label in them is simulated: no model or person made one."""

from pathlib import Path

import numpy as np
import pandas as pd

import auditor

HERE, ITEMS = Path(__file__).parent, 200
# True quality, and what the judge adds to it. It is taken in by long answers.
MODELS = {"careful": (3.6, 0.0), "verbose": (3.0, 1.0), "baseline": (2.9, 0.0)}


def write_nightly() -> None:
    random = np.random.default_rng(2)
    difficulty = random.normal(0, 1.5, 600)
    skills = {"candidate": 1.1, "baseline": 0.2, "quantised": 0.15}
    scores = {model: (skill + random.logistic(size=600) > difficulty).astype(int) for model, skill in skills.items()}
    pd.DataFrame(scores).rename_axis("item").to_csv(HERE / "nightly.csv")


def write_runs() -> None:
    """Two runs on two benchmarks. The later one has lost some of its skill at multiplying."""
    random, rows = np.random.default_rng(3), []
    for item, (a, b) in enumerate(random.integers(11, 99, (480, 2)).tolist()):
        rows.append(
            [
                ("arithmetic", "addition", item, f"What is {a} + {b}?", a + b),
                ("arithmetic", "subtraction", item, f"What is {a} - {b}?", a - b),
                ("arithmetic", "multiplication", item, f"What is {a} x {b}?", a * b),
                ("sequences", None, item, f"What follows {a}, {a + b}, {a + 2 * b}?", a + 3 * b),
            ][item % 4]
        )
    items = pd.DataFrame(rows, columns=["benchmark", "subject", "item", "question", "target"])
    difficulty = random.normal(0, 2.5, len(items))
    for name, skill in {"before": 2.0, "after": 2.0 - 2.5 * (items.subject == "multiplication")}.items():
        score = (skill + random.logistic(size=len(items)) > difficulty).astype(int)
        response = items.target + (1 - score) * random.choice([-10, -1, 1, 10], len(items))
        items.assign(response=response, score=score).to_csv(HERE / f"{name}.csv", index=False)


def write_ratings() -> None:
    random = np.random.default_rng(1)
    difficulty, parts = random.normal(0, 0.5, ITEMS), []
    for model, (quality, bias) in MODELS.items():
        truth = quality + difficulty + random.normal(0, 0.7, ITEMS)
        judge = truth + bias + random.normal(0, 0.3, ITEMS)
        scores = {name: np.clip(np.round(x), 1, 5).astype(int) for name, x in (("score", judge), ("label", truth))}
        parts.append(pd.DataFrame({"model": model, "item": range(ITEMS), **scores}))
    table = pd.concat(parts, ignore_index=True)
    table["question"] = "Question " + table["item"].astype(str)
    table["answer"] = [f"Answer {number}" for number in random.permutation(len(table))]
    table.drop(columns="label").to_csv(HERE / "ratings.csv", index=False)

    for filled, rounds in ((HERE / "filled-sheet.csv", ()), (HERE / "filled-round-1.csv", (40, 80, 160))):
        filled.unlink(missing_ok=True)
        auditor.label(HERE / "ratings.csv", filled, n=40, rounds=rounds, show="question,answer")
        sheet = pd.read_csv(filled)
        sheet.assign(label=sheet["answer"].map(table.set_index("answer")["label"])).to_csv(filled, index=False)


def write_ab_test() -> None:
    """Two prompts, of which the new one is a little better. The judge also likes length, and the new one is wordier."""
    random, size = np.random.default_rng(4), 600
    new_first = random.random(size) < 0.5
    words = {"new": random.integers(80, 300, size), "old": random.integers(40, 220, size)}
    lead = 0.6 + random.normal(0, 1.5, size)
    seen = lead + 1.5 * (words["new"] - words["old"]) / (words["new"] + words["old"]) + random.normal(0, 0.4, size)
    table = pd.DataFrame({"question": [f"Question {i}" for i in range(size)]})
    for side, is_new in (("a", new_first), ("b", ~new_first)):
        table[f"model_{side}"], table[f"words_{side}"] = (
            np.where(is_new, "new", "old"),
            np.where(is_new, *words.values()),
        )
        table[f"answer_{side}"] = [f"Answer {2 * i + (side == 'b')}" for i in range(size)]
    people, judge = (
        np.where(abs(own) < 0.3, "tie", np.where((own > 0) == new_first, "A", "B")) for own in (lead, seen)
    )
    table.assign(winner=judge).to_csv(HERE / "ab.csv", index=False)

    (filled := HERE / "filled-votes.csv").unlink(missing_ok=True)
    auditor.label(HERE / "ab.csv", filled, n=120)
    sheet = pd.read_csv(filled)
    rows = sheet["question"].str.removeprefix("Question ").astype(int)
    swapped, label = sheet["answer_a"] != table["answer_a"][rows].to_numpy(), pd.Series(people[rows])
    sheet.assign(label=label.where(~swapped, label.replace({"A": "B", "B": "A"}))).to_csv(filled, index=False)


if __name__ == "__main__":
    write_nightly()
    write_runs()
    write_ratings()
    write_ab_test()
