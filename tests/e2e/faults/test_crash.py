"""kill -9 under load: every 202 is accounted for, and nothing else appears."""

import random
import time

from harness.load import Load


def test_repeated_kills_under_load(new_server, journal_io, background):
    server = new_server(env=journal_io).start()
    load = Load(server, background)
    rng = random.Random(1)

    # The long round lets segment writes begin; the short ones die with only the journal.
    for load_s in [0.05, 0.3, 2.5, 0.0, 0.2, 0.1]:
        load.run_and_kill(load_s)
        server.launch()  # Once more, in the middle of recovery.
        time.sleep(rng.uniform(0, 0.03))
        server.crash_and_restart()
    load.assert_nothing_lost()


def test_a_backlog_larger_than_the_journal_survives(new_server, journal_io):
    server = new_server(env=journal_io).start()
    topic = server.client().create_topic(partitions=1)

    def payload(number):
        return f"message {number:04} ".ljust(500_000, chr(ord("a") + number % 26))

    for number in range(400):
        topic.put(payload(number))
    server.crash_and_restart()
    for start in range(0, 400, 20):
        messages = topic.take_many(20)
        assert [message["offset"] for message in messages] == list(range(start, start + 20))
        assert all(message["payload"] == payload(message["offset"]) for message in messages)
    topic.consume().expect(204)
    topic.delete().expect(204)


def test_kills_during_the_very_first_start(new_server):
    for delay_ms in [2, 5, 10, 20, 40, 80]:
        server = new_server().launch()
        time.sleep(delay_ms / 1000)
        server.crash_and_restart()
        topic = server.client().create_topic()
        topic.put("x")
        assert topic.take()["payload"] == "x"
        server.close()
