"""Runs docs/examples as their readers would, each with a token of its own."""

import contextlib
import os
import subprocess
import sys

from peers import ROOT, new_token
from stories import stated

EXAMPLES = ROOT / "docs" / "examples"


@contextlib.contextmanager
def running(server, secret, script, *args):
    environment = {**os.environ, "WEFT_URL": server.url, "WEFT_TOKEN": secret}
    command = [sys.executable, EXAMPLES / script, *args]
    with subprocess.Popen(
        command, env=environment, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as example:
        try:
            yield example
        finally:
            example.kill()


def finish(example, given=""):
    output, _ = example.communicate(given)
    assert example.returncode == 0
    return output


def test_gateway_and_assistant(server, home):
    _, secret = new_token(home, "gateway", sources=["phone/example"])
    with running(server, secret, "gateway.py", home.name) as gateway:
        finish(gateway, "Buy oat milk\nThe spare key is under the blue pot\n")
    _, secret = new_token(home, "assistant")
    with running(server, secret, "assistant.py", home.name, "where is the spare key?") as assistant:
        assert "under the blue pot" in finish(assistant)


def test_nats_gateway(server, home):
    name, secret = new_token(home, "gateway", sources=["phone/example"])
    with running(server, secret, "nats_gateway.py", server.nats, home.name, name) as gateway:
        output = finish(gateway, "Buy oat milk\n")
    [note] = home.evidence()
    assert (output, note.data) == (f"stored {note.id}\n", {"text": "Buy oat milk"})


def test_nats_assistant(server, home):
    name, secret = new_token(home, "assistant")
    with running(server, secret, "nats_assistant.py", server.nats, home.name, name) as assistant:
        assert assistant.stdout.readline() == "Listening.\n"
        home.publish(stated("figs"))
        assert assistant.stdout.readline() == f"fact.opened {next(home.facts()).summary}\n"


def test_nats_consumer_gets_what_happened_while_it_was_away(server, home):
    name, secret = new_token(home, "assistant")
    for value in ["figs", "plums"]:
        home.publish(stated(value))
        fact = next(home.facts(property=f"likes {value}"))
        with running(server, secret, "nats_consumer.py", server.nats, name) as consumer:
            assert any(line.startswith("fact.") and fact.summary in line for line in consumer.stdout)
