"""Small files in the layouts of agent benchmarks, public boards and product teams' tools. Each maps paths to bytes."""

import json
from statistics import fmean

from tests.boards import write
from tests.harnesses import lines

JUDGE = "weighted_alpaca_eval_gpt4_turbo"


def encoded(content):
    return json.dumps(content, indent=1).encode()


def save(files):
    for path, content in files.items():
        write(path, content)


def harbor_job(folder, model, rewards, *, mean=None, planned=None, **more):
    """`rewards` has each task's trials, with None for one that the verifier did not reach."""
    trials = {f"{task[:32]}__{folder[-1]}{i:06}": (task, x) for task, own in rewards.items() for i, x in enumerate(own)}
    files = {}
    for name, (task, reward) in trials.items():
        files[f"{folder}/{name}/result.json"] = encoded(
            {"task_name": task, "trial_name": name, "source": "tb"}
            | {"agent_info": {"name": "agent", "model_info": model and {"name": model}}}
            | {"verifier_result": None if reward is None else {"rewards": {"reward": reward}}}
            | more
        )
        files[f"{folder}/{name}/config.json"] = encoded({"trial_name": name})
        files[f"{folder}/{name}/agent/result.json"] = encoded({"resolved_ids": []})
    named = {x: [name for name, (_, own) in trials.items() if own == x] for x in (0.0, 1.0, None)}
    stats = {
        "metrics": [{"mean": fmean(x or 0 for _, x in trials.values()) if mean is None else mean}],
        "exception_stats": {"Timeout": named.pop(None)},
        "reward_stats": {"reward": named},
    }
    key = "__".join(filter(None, ("agent", model, "tb")))
    summary = {"n_total_trials": planned or len(trials), "stats": {"evals": {key: stats}}}
    return files | {f"{folder}/result.json": encoded(summary)}


def tau2(llm, rewards, user="u", wish="a seat"):
    """A reward of 'broken' stands for an infrastructure error."""
    simulations = [
        {"task_id": str(task), "trial": trial, "messages": [{"role": "assistant", "content": f"said by {llm}"}]}
        | {"termination_reason": "infrastructure_error" if x == "broken" else "user_stop"}
        | {"reward_info": None if x == "broken" else {"reward": x}}
        for task, own in enumerate(rewards)
        for trial, x in enumerate(own)
    ]
    info = {
        "num_trials": len(rewards[0]),
        "user_info": {"llm": user},
        "agent_info": {"implementation": "llm_agent", "llm": llm},
        "environment_info": {"domain_name": "airline"},
    }
    tasks = [{"id": str(i), "user_scenario": {"instructions": {"reason": wish}}} for i in range(len(rewards))]
    return {"info": info, "tasks": tasks, "simulations": simulations}


def annotations(model, preferences, judge=JUDGE, baseline="base"):
    rows = [
        {"instruction": f"Say {i}", "output_1": "x", "generator_1": baseline, "dataset": f"set{i % 2}"}
        | {"output_2": "y", "generator_2": model, "annotator": judge, "preference": x}
        for i, x in enumerate(preferences)
    ]
    return {f"results/{model}/{judge}/annotations.json": encoded(rows[::-1] if model == "b" else rows)}


def bfcl(model, categories, root="score", prefix="BFCL_v4_"):
    """`categories` has each one's size and the numbers that failed."""
    files = {}
    for name, (total, failed) in categories.items():
        header = {"accuracy": 1 - len(failed) / total, "correct_count": total - len(failed), "total_count": total}
        ids = [f"{name}_{n}-7-0" if prefix else n + 1 for n in failed]
        group = "agentic/memory/kv/" if name == "memory_kv" else "live/" if prefix else ""
        rows = [{"id": item, "model_name": model, "test_category": name, "valid": False} for item in ids]
        files[f"{root}/{model}/{group}{prefix}{name}_score.json"] = lines([header, *rows])
    return files


def helm(model, subject, scores, group="mmlu"):
    """Beside the test split there is one valid instance, and a perturbed copy of each, all of them right."""

    def stat(name, mean, split="test", **more):
        return {"name": {"name": name, "split": split} | more, "count": 1, "sum": mean, "mean": mean}

    def entry(i, *stats, **more):
        return {"instance_id": f"id{i}", "train_trial_index": 0, "stats": stats} | more

    typos = {"perturbation": {"name": "typos"}}
    entries = [entry(i, stat("num_bytes", 9), stat("exact_match", x)) for i, x in enumerate(scores)]
    entries += [entry(i, stat("quasi_exact_match", 1)) for i in range(len(scores))]
    entries += [entry(i, stat("exact_match", 1, **typos), **typos) for i in range(len(scores))]
    entries.append(entry(99, stat("exact_match", 1, "valid")))
    totals = [stat("exact_match", fmean(scores)), stat("exact_match", 1, **typos), stat("exact_match", 1, "valid")]
    spec = {"name": f"{group}:subject={subject},model={model}", "groups": [group]}
    spec |= {"scenario_spec": {"args": {"subject": subject}}, "adapter_spec": {"model": model}}
    named = {"run_spec": spec, "per_instance_stats": entries, "stats": totals, "scenario": {}}
    return {f"runs/v1/{group}-{subject}-{model}/{name}.json": encoded(content) for name, content in named.items()}


def promptfoo(columns, repeat=1, variable="q"):
    """`columns` has the passes of each (provider, prompt), with None where the provider failed."""
    rows, prompts = [], []
    for column, ((provider, prompt), passes) in enumerate(columns.items()):
        for at, passed in enumerate(passes):
            inputs = {variable: at // repeat}
            rows.append(
                {"id": f"{variable}{provider}{column}-{at}", "promptIdx": column, "testIdx": at, "vars": inputs}
                | {"provider": {"id": provider, "label": ""}, "prompt": {"label": prompt, "raw": f"{prompt} {at}"}}
                | {"testCase": {"vars": inputs, "metadata": {"topic": at // repeat % 2}}, "response": {"output": "hi"}}
                | {"success": bool(passed), "score": 0 if passed is None else 0.5 + passed / 2}
                | {
                    "namedScores": {} if passed is None else {"tone": 0.25},
                    "failureReason": {None: 2, 0: 1, 1: 0}[passed],
                }
                | {"gradingResult": None if passed is None else {"pass": bool(passed)}}
                | ({} if passed else {"error": "Bad key sk-abc123" if passed is None else "Expected more"})
            )
        counts = {
            "testPassCount": passes.count(1),
            "testFailCount": passes.count(0),
            "testErrorCount": passes.count(None),
        }
        prompts.append({"label": prompt, "provider": provider, "metrics": counts})
    return {"evalId": "e", "results": {"version": 3, "prompts": prompts, "results": rows[::-1]}}


def deepeval(model, scores, order=None, *, lower=False):
    cases = [
        {"name": f"test_case_{at}", "input": f"Say {i}", "actualOutput": "hi", "success": passed}
        | {"metricsData": [{"name": "Bias", "threshold": 0.5, "score": scores[i], "success": passed}]}
        for at, i in enumerate(order or range(len(scores)))
        for passed in [(scores[i] <= 0.5) if lower else (scores[i] >= 0.5)]
    ]
    passes = sum(case["success"] for case in cases)
    totals = {"testPassed": passes, "testFailed": len(cases) - passes}
    totals |= {"metricsScores": [{"metric": "Bias", "scores": scores}]}
    return {"testCases": cases, "hyperparameters": model and {"model": model}} | totals
