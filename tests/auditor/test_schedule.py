import itertools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import auditor
from tests.boards import ROOT, wins, write

FOLDER = '50% of $HOME\'s "evals"'


@pytest.fixture
def watchlist(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    write(f"{FOLDER}/s.csv", wins(5, 5, 20))
    return write(f"{FOLDER}/my list.toml", '[[board]]\nname = "b"\nsource = "s.csv"\n')


def tool(name):
    found = shutil.which(name) or shutil.which(name, path=Path(sys.prefix, "tools/bin"))
    return found or pytest.skip(f"needs {name}, which .ci/run installs")


def test_the_cron_line_runs_and_keeps_its_store(watchlist, cli, servers, tmp_path):
    line = cli("schedule", watchlist, "--for", "cron", "--db", f"{FOLDER}/store.duckdb")
    *times, command = line.rstrip("\n").split(" ", 5)
    assert times == ["17", "6", "*", "*", "*"]
    # Cron ends the command at a bare %, and gives the rest to sh with hardly any environment.
    command = re.split(r"(?<!\\)%", command)[0].replace("\\%", "%")
    write(tmp_path / "config/leaderboard-auditor/environment", f"AUDITOR_WEBHOOK_URL='{servers.url}/hook'\n")

    def run():
        return subprocess.run(["/bin/sh", "-c", command], cwd="/", env={}, capture_output=True, text=True, check=True)

    assert run().stdout == ""
    write(f"{FOLDER}/s.csv", wins(5, 5, 30))
    assert "10 items were added" in run().stdout
    assert len(servers.posted) == 1
    assert len(auditor.history("b", db=f"{FOLDER}/store.duckdb").snapshots) == 2


@pytest.mark.parametrize("every", ["15m", "6h", "1d", "1w"])
def test_systemd_accepts_the_units(watchlist, cli, every):
    cli("schedule", watchlist, "--for", "systemd", "--every", every, "-o", "units")
    assert '50%% of $$HOME\'s \\"evals\\"/my list.toml' in Path("units/auditor-my-list.service").read_text()
    units = [str(path.absolute()) for path in Path("units").iterdir()]
    verified = subprocess.run([tool("systemd-analyze"), "verify", *units], capture_output=True, text=True, check=False)
    assert (verified.returncode, "auditor-my-list" in verified.stderr) == (0, False), verified.stderr


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--install", "git+https://example.org/x.git", "--strict", "--every", "15m"],
        ["--strict", "--site", "my site"],
    ],
)
def test_actionlint_accepts_the_workflow(watchlist, cli, options):
    Path(".git").mkdir()
    workflow = cli("schedule", watchlist, "--for", "github", *options)
    assert str(Path.cwd()) not in workflow
    assert ("--strict" in workflow) == bool(options)
    linted = subprocess.run(
        [tool("actionlint"), write("check.yml", workflow)], capture_output=True, text=True, check=False
    )
    assert linted.returncode == 0, linted.stdout


def test_what_cannot_be_scheduled(watchlist, cli):
    for every in ("7m", "5h", "2d", "daily", "0h"):
        assert "--every cannot be" in cli.error("schedule", watchlist, "--for", "cron", "--every", every, status=2)
    assert "drops a cache" in cli.error("schedule", watchlist, "--for", "github", "--every", "1w", status=2)
    assert "no [[board]]" in cli.error("schedule", write("empty.toml", ""), "--for", "cron")
    write("out/auditor-my-list.cron", "mine")
    assert "says something else" in cli.error("schedule", watchlist, "--for", "cron", "-o", "out")


def test_systemd_ends_a_hung_check_and_is_told_to_linger(watchlist):
    made = auditor.schedule(watchlist, "systemd")
    assert "\nTimeoutStartSec=120min\n" in made.files["auditor-my-list.service"]
    assert any("loginctl enable-linger" in step for step in made.steps)


def test_the_workflows_history_needs_no_cache(watchlist, cli, tmp_path):
    """Its own scripts run against a repository on disk, each job in a new clone."""
    workflow = yaml.safe_load(cli("schedule", watchlist, "--for", "github"))
    assert [job["permissions"] for job in workflow["jobs"].values()] == [{"contents": "read"}, {"contents": "write"}]
    scripts = {step["name"]: step["run"] for job in workflow["jobs"].values() for step in job["steps"] if "run" in step}
    origin, numbers = tmp_path / "origin", itertools.count()

    def shell(script, folder, **env):
        env = os.environ | workflow["env"] | {name: str(value) for name, value in env.items()}
        return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=env, check=False).returncode

    def clone():
        folder = tmp_path / f"clone{next(numbers)}"
        assert shell(f"git clone -q --depth 1 file://{origin} {folder}", tmp_path) == 0
        return folder

    def check(items):
        folder = clone()
        temp, output = folder.with_suffix(".temp"), write(folder / "output", "")
        assert shell(scripts["Restore the store"], folder, GITHUB_OUTPUT=output) == 0
        restored = Path(output).read_text().strip().removeprefix("commit=")
        write(f"{FOLDER}/s.csv", wins(5, 5, items))
        [board] = auditor.check(watchlist, db=folder / ".auditor-store/boards.duckdb").boards
        pack = scripts["Pack the store, also after a refuted claim"].replace("45m", "2k")
        assert shell(pack, folder, GITHUB_OUTPUT=output, RUNNER_TEMP=temp) == 0
        return board.snapshot, lambda: shell(scripts["Keep the store"], clone(), RESTORED=restored, RUNNER_TEMP=temp)

    start = "git init -q origin; cd origin; touch x; git add x; git -c user.name=a -c user.email=a@b commit -qm x"
    assert shell(start, tmp_path) == 0
    first, keep_first = check(20)
    assert (first, keep_first()) == (1, 0)
    second, keep_second = check(30)
    assert (second, keep_second()) == (2, 0)
    assert keep_first() != 0
    assert check(40)[0] == 3
    unreachable = clone()
    origin.rename(tmp_path / "gone")
    assert shell(scripts["Restore the store"], unreachable, GITHUB_OUTPUT=tmp_path / "output") != 0


def test_actionlint_accepts_the_job_of_the_guide_to_diff():
    job = (ROOT / "docs" / "diff.md").read_text().partition("```yaml\n")[2].partition("```")[0]
    linted = subprocess.run([tool("actionlint"), write("diff.yml", job)], capture_output=True, text=True, check=False)
    assert linted.returncode == 0, linted.stdout


def test_a_schedule_rebuilds_its_site(watchlist, cli):
    command = cli("schedule", watchlist, "--for", "cron", "--site", "my site").split(" ", 5)[5].replace("\\%", "%")
    ran = subprocess.run(["/bin/sh", "-c", command], cwd="/", capture_output=True, text=True, check=True)
    assert (ran.stdout, Path("my site/b.html").is_file()) == ("", True)
    service = auditor.schedule(watchlist, "systemd", site="my site").files["auditor-my-list.service"]
    assert f'"-o" "{Path("my site").absolute()}"' in service
    assert "folder of its own" in cli.error("schedule", watchlist, "--for", "cron", "--site", ".")
    assert "letters, digits" in cli.error("schedule", watchlist, "--for", "github", "--site", "${{ x }}")
    renamed = Path(watchlist).rename(Path(watchlist).with_suffix(".txt"))
    assert "end in .toml" in cli.error("schedule", renamed, "--for", "cron", "--site", "public")


def test_the_workflow_publishes_a_new_site_even_if_a_board_failed(watchlist, cli, tmp_path):
    Path(".git").mkdir()
    workflow = yaml.safe_load(cli("schedule", watchlist, "--for", "github", "--site", "docs/public"))
    assert workflow["jobs"]["check"]["permissions"] == {"contents": "read"}
    assert workflow["jobs"]["publish"]["permissions"] == {"pages": "write", "id-token": "write"}
    steps = {step.get("id") or step.get("name", "")[:4]: step for step in workflow["jobs"]["check"]["steps"]}
    output = tmp_path / "output"
    env = os.environ | workflow["env"] | {"WATCHLIST": steps["check"]["env"]["WATCHLIST"], "RUNNER_TEMP": str(tmp_path)}
    env |= {"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"

    def run(*names):
        return [subprocess.run(["bash", "-ec", steps[name]["run"]], env=env, check=False).returncode for name in names]

    Path(FOLDER, "s.csv").unlink()
    assert (run("Note", "check", "built"), output.read_text()) == ([0, 1, 0], "new=true\n")
    output.unlink()
    assert (run("Note", "built"), output.exists()) == ([0, 0], False)
