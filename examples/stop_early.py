"""Is one model better than another? Run it through lm-evaluation-harness in batches, and stop as soon as that is known.

It needs `pip install 'lm_eval[hf]'`, and downloads two small models. The task is made here: choose the verb that
agrees with a sentence's subject, and not with the noun that stands nearer.
"""

import argparse
import itertools
import json
import subprocess
import sys
from pathlib import Path

RUN_MORE = 4
PEOPLE = ["author", "pilot", "farmer", "senator", "teacher", "doctor", "manager", "customer", "officer", "dancer"]
TASKS = {"agreement_phrase": "The {} next to the {}", "agreement_clause": "The {} that the {} liked"}


def write_tasks(folder: Path) -> None:
    """The harness reads YAML, of which JSON is a part."""
    folder.mkdir(parents=True)
    for task, opening in TASKS.items():
        questions = [
            {
                "text": opening.format(subject + "s" * plural, other + "s" * (1 - plural)),
                "verbs": verbs,
                "right": plural,
            }
            for subject, other in itertools.permutations(PEOPLE, 2)
            for plural in (0, 1)
            for verbs in (["is", "are"], ["was", "were"], ["has", "have"])
        ]
        data = folder / f"{task}.jsonl"
        data.write_text("".join(json.dumps(question) + "\n" for question in questions))
        config = {
            "task": task,
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": str(data.absolute())}},
            "test_split": "test",
            "output_type": "multiple_choice",
            "doc_to_text": "text",
            "doc_to_choice": "verbs",
            "doc_to_target": "right",
            "metric_list": [{"metric": "acc"}],
        }
        (folder / f"{task}.yaml").write_text(json.dumps(config))
    group = {"group": "agreement", "task": list(TASKS), "aggregate_metric_list": [{"metric": "acc"}]}
    (folder / "agreement.yaml").write_text(json.dumps(group))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, for the tasks, the order and the results")
    parser.add_argument("--old", default="distilbert/distilgpt2", help="the baseline")
    parser.add_argument("--new", default="openai-community/gpt2", help="the model that must be better")
    parser.add_argument("--harness", default="lm_eval", help="the program, if it is in another environment")
    given = parser.parse_args()
    if given.folder.exists():
        parser.error(f"{given.folder} exists. Name a new folder.")
    tasks, old, new, order = (given.folder / name for name in ("tasks", "old", "new", "order.csv"))

    def evaluate(model: str, output: Path, *more: str | Path) -> None:
        weights = ["--model", "hf", "--model_args", f"pretrained={model}", "--device", "cpu", "--batch_size", "32"]
        logged = ["--tasks", "agreement", "--include_path", tasks, "--log_samples", "--output_path", output]
        # A batch's own table of scores is not to be quoted.
        subprocess.run([given.harness, *weights, *logged, *more], check=True, stdout=subprocess.DEVNULL)

    def auditor(*arguments: str | Path) -> int:
        return subprocess.run([sys.executable, "-m", "auditor", *arguments], check=False).returncode

    write_tasks(tasks)
    evaluate(given.old, old)
    status = auditor("order", old, "-o", order, "--first", "50") or RUN_MORE
    while status == RUN_MORE:
        evaluate(given.new, new, "--samples", order.with_suffix(".lm-eval.json"))
        status = auditor("diff", old, new, "--order", order, "--require", "better")
    return status


if __name__ == "__main__":
    sys.exit(main())
