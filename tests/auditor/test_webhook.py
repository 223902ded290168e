"""What a webhook is sent, and what becomes of a message that it does not take."""

import re

import pytest

from auditor.storage import changes
from auditor.storage.database import opened
from auditor.workflows.watch.webhook import deliver
from auditor_adapters.net import transfers
from tests.servers import STALLS, reply

DISCORD = "/api/webhooks/123/hunter2"


@pytest.fixture
def send(servers, monkeypatch):
    def send(*messages, path="/hook"):
        monkeypatch.setenv("AUDITOR_WEBHOOK_URL", servers.url + path)
        with opened(None, write=True) as store:
            for message in messages:
                changes.remember(store, "b", {}, message)
        status, warnings = deliver(None, ["b"])
        return status, {warning.code: warning.message for warning in warnings}

    return send


def texts(servers):
    return [body["text"] for body in servers.posted]


@pytest.mark.parametrize(("path", "key"), [(f"{DISCORD}?wait=true", "content"), (f"{DISCORD}/slack", "text")])
def test_discord_gets_all_in_short_posts_that_call_nobody(servers, send, path, key):
    lines = [f"- @everyone x@here <@&1> [a](b) {'😀' * 90} {i}" for i in range(20)] + ["<" * 2500]
    servers.fail("hunter2", reply(429, {"Retry-After": "0.4"}), times=1)
    assert send("\n".join(lines), path=path) == ("delivered", {})
    posts = [body[key] for body in servers.posted]
    assert max(len(post.encode("utf-16-le")) for post in posts) <= 2 * 2000
    assert not any(re.search(r"@everyone|@here|<@&|[^\\]\]\(", post) for post in posts)
    assert re.sub("[\\\\\u200b\n]", "", "".join(posts)).replace("&lt;", "<").count("<") == 2520
    assert all(f"😀 {i}\n" in "\n".join(posts) for i in range(20))
    assert key == "text" or all(body["allowed_mentions"] == {"parse": []} for body in servers.posted)


def test_a_long_message_goes_on_where_it_stopped(servers, send):
    servers.fail("bbb", 502, times=1)
    assert send("a" * 1500 + "\n" + "b" * 1500, path=DISCORD)[0] == "failed"
    assert send(path=DISCORD)[0] == "delivered"
    assert [body["content"] for body in servers.posted] == ["a" * 1500, "b" * 1500]


def test_a_refused_message_holds_back_no_other_and_is_printed(servers, send):
    servers.fail("poison", 400)
    assert list(send("b: poison")[1]) == ["webhook_failed"]
    status, warnings = send("second", "third")
    assert (status, texts(servers), list(warnings)) == ("failed", ["second", "third"], ["webhook_refused"])
    assert warnings["webhook_refused"].endswith("b: poison")
    assert send() == ("nothing_to_send", {})


def test_a_message_that_breaks_the_server_is_kept(servers, send):
    servers.fail("poison", 500)
    assert (list(send("poison", "second")[1]), texts(servers)) == (["webhook_failed"], ["second"])
    servers.mend()
    assert (send()[0], texts(servers)) == ("delivered", ["second", "poison"])


@pytest.mark.parametrize("fault", [400, 404, 429, STALLS["silence"], STALLS["headers"]])
def test_a_webhook_that_takes_nothing_loses_nothing(servers, send, fault, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(transfers, "STALL_SECONDS", 1)
        servers.fail("/hook", fault)
        assert list(send("first", "second")[1]) == ["webhook_failed"]
    servers.mend()
    assert (send()[0], texts(servers)) == ("delivered", ["first\n\nsecond"])


def test_an_answer_that_drips_after_its_status_is_a_delivery(servers, send):
    servers.fail("/hook", STALLS["body"])
    assert send("first") == ("delivered", {})
