import gc
import json
import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

from auditor.cli.commands import main
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import sql
from tests.harnesses import advice
from tests.servers import Servers

# As in the program. Imports make many objects and no garbage.
gc.set_threshold(100_000)
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=400)
settings.load_profile("quick")


# The Hub's client reads its address when it is imported. Setting every address here keeps all tests on loopback.
SERVERS = Servers()
for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING_FACE_", "AUDITOR_"))]:
    del os.environ[name]
os.environ.update(SERVERS.environment)


@pytest.fixture(autouse=True, scope="module")
def frozen_imports():
    """What is left from imports and earlier tests lasts, so no later collection of garbage needs to search it."""
    gc.collect()
    gc.freeze()


def pytest_unconfigure():
    SERVERS.close()


@pytest.fixture
def servers(tmp_path, monkeypatch):
    """Empty servers and empty caches. Nothing waits before it tries again."""
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "hf" / "assets"))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "hf" / "token"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("AUDITOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    SERVERS.reset()
    return SERVERS


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, with a store of its own and an 80-column terminal."""
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("AUDITOR_DB", str(tmp_path / "store" / "boards.duckdb"))
    monkeypatch.setenv("COLUMNS", "80")
    # What a test finds on standard error must not depend on how busy the machine is.
    monkeypatch.setattr("auditor.cli.progress.LOG_SECONDS", 3600)


@pytest.fixture(autouse=True)
def one_thread(request, monkeypatch):
    """Each core has a worker already. The tests of order and of large boards, and all programs, keep their threads."""
    if not request.node.get_closest_marker("threads"):
        monkeypatch.setitem(sql.SETTINGS, "threads", 1)


class Cli:
    def run(self, *arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def __call__(self, *arguments):
        return self.run(*arguments).stdout

    def words(self, *arguments):
        """The output, without its line breaks and padding."""
        return " ".join(self(*arguments).split())

    def json(self, *arguments):
        return json.loads(self(*arguments, "--format", "json"), parse_constant=pytest.fail)

    def scores(self, *arguments):
        """The first ranking, best first."""
        models = self.json(*arguments)["models"]
        return {model["model"]: model["score"] for model in models if model["benchmark"] == models[0]["benchmark"]}

    advice = staticmethod(advice)

    def error(self, *arguments, status=1):
        result = self.run(*arguments, status=status)
        assert result.stdout == ""
        return result.stderr


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def queries(monkeypatch):
    """Each query that is asked of the scores, and each copy that is made of a table."""
    asked = []

    def record(name):
        method = getattr(Scores, name)
        monkeypatch.setattr(
            Scores, name, lambda self, query, **more: asked.append(query) or method(self, query, **more)
        )

    record("fetch")
    record("copy")
    return asked
