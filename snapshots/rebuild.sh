#!/usr/bin/env bash
# Rebuild the shipped snapshots from a folder that holds their tables: snapshots/rebuild.sh FOLDER
set -euo pipefail
tables=${1:?name the folder that holds the tables}
here=$(dirname "$0")

auditor export "$tables/mmlu-pro.parquet" -o "$here/mmlu-pro.tally" \
    --title "MMLU-Pro" --cluster-noun subjects \
    --credit "29 of the official prediction files of TIGER-AI-Lab/MMLU-Pro (f418b11, Apache-2.0). A blank answer counts as wrong, where the official scorer guesses."

auditor export "$tables/swe-bench-verified.parquet" -o "$here/swe-bench-verified.tally" \
    --title "SWE-bench Verified" --cluster-noun repositories \
    --credit "SWE-bench submissions to December 2025, as copied in dariakryvosheieva/agent-psychometrics (62851ff, MIT)."

auditor export "$tables/open-llm-musr.parquet" -o "$here/open-llm-musr.tally" \
    --title "MuSR (Open LLM Leaderboard v2)" --cluster-noun subtasks --average macro \
    --credit "Hugging Face's runs, collected in socialfoundations/benchmark-prediction (2e98c82, MIT). Raw scores, before the board's correction for chance."

auditor export "$tables/polyglot_leaderboard.yml" -o "$here/aider-polyglot.tally" \
    --title "Aider polyglot" \
    --credit "Aider's polyglot leaderboard to October 2025, from Aider-AI/aider (5dc9490, Apache-2.0). Published scores only."

auditor export "$tables/votes/votes-arena-2024-08-counts.parquet" -o "$here/arena-2024-08.tally" \
    --title "Chatbot Arena, August 2024" --anchor mixtral-8x7b-instruct-v0.1=1114 \
    --credit "LMSYS's Chatbot Arena and its voters, to 14 August 2024, as counted in suquark/leaderbot (b9a8e16, BSD-3-Clause). The counts name no voter, so all votes are taken as independent."

auditor export "$tables/terminal-bench-2.parquet" -o "$here/terminal-bench-2.tally" \
    --title "Terminal-Bench 2.0" \
    --credit "Terminal-Bench 2.0 submissions, as counted in dariakryvosheieva/agent-psychometrics (62851ff, MIT). 88 of the 89 tasks, so scores differ slightly from the site's."

auditor export "$tables/open-llm-ifeval.parquet" -o "$here/open-llm-ifeval.tally" \
    --title "IFEval (Open LLM Leaderboard v2)" \
    --credit "Hugging Face's runs, collected in socialfoundations/benchmark-prediction (2e98c82, MIT). Strict accuracy of prompts only, where the board also counts instructions."

auditor export "$tables/cruxeval-runs.parquet" -o "$here/cruxeval.tally" \
    --title "CRUXEval (output prediction)" \
    --credit "The CRUXEval authors' runs, from crux-eval/crux-eval.github.io (bbca815, MIT)."
