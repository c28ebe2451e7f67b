"""Long polls that are known to be waiting in the server."""

from contextlib import ExitStack, contextmanager

from harness.raw import RawConnection, encode_request
from harness.waiting import eventually

# Settings under which a poll outlasts the tests' patience: if it is answered, it was woken.
ENDLESS_POLLS = {
    "LEAT_HTTP_MAX_CONSUME_WAIT": "5m",
    "LEAT_HTTP_SHUTDOWN_GRACE": "5m",
    "LEAT_HTTP_WRITE_TIMEOUT": "6m",
}


def requests_in_flight(server):
    return server.metrics().total("leat_http_requests_in_flight")


@contextmanager
def waiting_polls(server, topic, count=1, query="wait=5m"):
    """Gives `count` connections, each with a consume by the topic's client that has begun.

    At the end it hangs up, and waits until the server has noticed, unless that was stopped.
    """
    # A scrape may count itself, and an answered request may be counted a moment longer.
    idle = min(requests_in_flight(server) for _ in range(3))
    login = [f"Authorization: {topic.client.credentials}"] if topic.client.credentials else []
    request = encode_request("GET", f"{topic.path}/consume?{query}", headers=login)
    with ExitStack() as stack:
        polls = [stack.enter_context(RawConnection(server.address, tls=topic.client.tls))
                 .send(request) for _ in range(count)]
        eventually(lambda: requests_in_flight(server) >= idle + count, "the polls to wait")
        yield polls
    if server.process is not None:
        eventually(lambda: requests_in_flight(server) <= idle, "the polls to end")
