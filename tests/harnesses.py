"""Small files in the harnesses' layouts, and what a pull stored of them."""

import ast
import hashlib
import io
import json
import os
import re
import shlex
import zipfile
from pathlib import Path

import pandas as pd

from auditor_adapters.support import sql
from tests.boards import write

TIME = "2025-01-01T10-00-00.000001"
LATER = "2025-02-01T10-00-00.000001"


def right(count, of):
    return [1.0] * count + [0.0] * (of - count)


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def parquet(rows):
    return pd.DataFrame(rows).to_parquet()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, json.dumps(member))
    return content.getvalue()


def samples(task, questions=None, how="none", **metrics):
    """lm-eval's rows, from a list of values for each metric."""
    rows = []
    for i, values in enumerate(zip(*metrics.values(), strict=True)):
        doc = {"question": f"secret\u2028question {task} {i}"} if questions is None else questions[i]
        row = {"doc_id": i, "doc": doc, "resps": [["secret answer"]], "filter": how, "metrics": list(metrics)}
        rows.append(
            row | {"doc_hash": hashlib.sha256(repr(doc).encode()).hexdigest()} | dict(zip(metrics, values, strict=True))
        )
    return rows


def lm_eval(model, tasks, folder=None, time=TIME, shots=0, published=None, arguments="", **more):
    """Write a run of lm-eval. `tasks` maps a task to its rows, or to a list of `acc` values."""
    folder = folder or f"results/{model.replace('/', '__')}"
    tasks = {task: rows if isinstance(rows[0], dict) else samples(task, acc=rows) for task, rows in tasks.items()}
    results = {}
    for task, rows in tasks.items():
        write(f"{folder}/samples_{task}_{time}.jsonl", lines(rows))
        scores = pd.DataFrame(rows).groupby("filter")[rows[0]["metrics"]]
        results[task] = {
            f"{metric},{how}": float(column.explode().mean()) for how, part in scores for metric, column in part.items()
        }
    content = {
        "results": results | (published or {}),
        "model_name": model,
        "config": {"model_args": f"pretrained={model},{arguments}"},
        "n-shot": dict.fromkeys(tasks, shots),
        "n-samples": {task: {"effective": len({row["doc_id"] for row in rows})} for task, rows in tasks.items()},
    }
    write(f"{folder}/results_{time}.json", json.dumps(content | more))
    return folder


def inspect_log(values, status="success", epochs=1, **more):
    rows = [
        {
            "id": i // epochs,
            "epoch": i % epochs + 1,
            "input": [{"id": id(more), "role": "user", "content": f"q{i // epochs}"}],
        }
        | {"scores": {} if value is None else {"match": {"value": value}}}
        for i, value in enumerate(values)
    ]
    spec = {"task": "suite/sums", "model": "m", "created": "2025-01-01T10:00:00+01:00"}
    return {"version": 2, "status": status, "eval": spec, "samples": rows} | more


def lighteval(model, tasks, time=TIME, **general):
    for task, scores in tasks.items():
        rows = [
            {"doc": {"id": str(i), "query": f"{task} {i}"}, "metric": {"em": x}, "model_response": {"text": "x"}}
            for i, x in enumerate(scores)
        ]
        write(
            f"out/details/{model}/{time}/details_{task}_{time}.parquet", parquet(rows[::-1] if "b" in model else rows)
        )
    results = {task: {"em": sum(scores) / len(scores), "em_stderr": 0.005} for task, scores in tasks.items()}
    write(
        f"out/results/{model}/results_{time}.json",
        json.dumps({"config_general": {"model_name": model} | general, "results": results}),
    )


def eee_rows(model, **scores):
    return [
        {"model_id": model, "evaluation_name": "quiz", "evaluation_result_id": metric, "sample_id": str(i)}
        | {"sample_hash": f"{model}{i}", "evaluation": {"score": score, "is_correct": "True"}}
        for metric, values in scores.items()
        for i, score in enumerate(values)
    ]


def advice(message):
    """The first options that a message gives with their values, as they would be typed."""
    one = r"--lower-is-better|--range \S+ -?\d+|--[a-z-]+[ =](?:'[^']*'|\S*[^\s,.;])"
    return shlex.split(re.search(rf"(?:{one})(?: (?:{one}))*", message)[0])


def keyword_advice(error):
    """The first keywords that a Python error gives with their values, as if they were pasted into a call."""
    one = r'\b[a-z_]+=(?:"(?:[^"\\]|\\.)*"|\[".*?"\]|\([-\d., ]+\)|True|False|\d+)'
    pasted = re.search(rf"{one}(?:, {one})*", str(error))[0]
    return {given.arg: ast.literal_eval(given.value) for given in ast.parse(f"f({pasted})").body[0].value.keywords}


def ranked(result):
    """Each model's score, from a result or its JSON."""
    content = result if isinstance(result, dict) else result.to_dict()
    return {model["model"]: round(model["score"], 4) for model in content["models"]}


def stored(board="b"):
    with sql.scratch(Path("spill")) as connection:
        connection.execute(f"attach {sql.literal(os.environ['AUDITOR_DB'])} as store (read_only)")
        return connection.execute("from store.latest_scores where board = ?", [board]).df()


def means(board="b"):
    """Each model's mean over its items, by benchmark where there are several."""
    scores = stored(board)
    keys = ["model", "benchmark"] if scores.benchmark.nunique() > 1 else ["model"]
    return scores.groupby([*keys, "item"]).score.mean().groupby(keys).mean().to_dict()
