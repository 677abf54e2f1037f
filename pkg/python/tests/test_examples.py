"""Runs docs/examples as their readers would, each with a token of its own."""

import contextlib
import itertools
import os
import subprocess
import sys
from datetime import datetime, timedelta

from peers import ROOT, new_token
from stories import before_training, drive, stated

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


def test_the_proactive_assistant_says_in_time_that_the_bag_is_at_home(server, home):
    assert len((EXAMPLES / "proactive.py").read_text().splitlines()) < 40
    _, secret = new_token(home, "assistant", person="ana")
    with running(server, secret, "proactive.py", home.name) as assistant:
        assert assistant.stdout.readline() == "Listening.\n"
        departure = datetime.now().astimezone() - timedelta(seconds=70)
        home.publish(before_training(departure)).raise_if_rejected()
        assert home.alerts() == []

        for fix in drive(departure, 70):
            home.publish(fix)
        said = assistant.stdout.readline()
        heard = datetime.now().astimezone()
    assert said == "Ana's sports bag is still at home. Turn back now, and you will still make Volleyball training.\n"
    assert heard - fix.time < timedelta(seconds=30)
    [alert] = home.alerts(kind="left_behind")
    assert heard < alert.trip.turn_back_eta < alert.appointment.start


def test_the_proactive_assistant_started_late_says_when_turning_back_does_not_work(server, home):
    departure = datetime.now().astimezone() - timedelta(seconds=150)
    home.publish([*before_training(departure, minutes=7), *drive(departure, 150)]).raise_if_rejected()
    _, secret = new_token(home, "assistant", person="ana")
    with running(server, secret, "proactive.py", home.name) as assistant:
        said = list(itertools.takewhile(lambda line: line != "Listening.\n", assistant.stdout))
    assert "Ana's sports bag is still at home. Turning back would make you late for Volleyball training.\n" in said
