"""The Prometheus metrics of one node."""

import pytest

from harness.client import Client
from harness.metrics import Metrics
from harness.polls import waiting_polls
from harness.waiting import eventually


def await_values(server, expected, **labels):
    """Gauges refresh every few seconds, so each value gets time to arrive."""
    def values():
        metrics = server.metrics()
        return {name: metrics.total(f"leat_{name}", **labels) for name in expected
                if metrics.select(f"leat_{name}", **labels)}

    try:
        eventually(lambda: values() == expected, "the metrics")
    except AssertionError:
        assert values() == expected


@pytest.fixture
def used_topic(client):
    """Five messages of ten bytes in partition 1: acked, nacked and leased again, acked, fresh."""
    topic = client.create_topic(partitions=2, visibility_timeout_ms=600_000)
    topic.consume().expect(204)
    topic.put(*["ten bytes."] * 5, partition=1)
    first, second, third = (topic.take() for _ in range(3))
    topic.settle([first, third])
    topic.nack(second).expect(204)
    topic.ack(topic.take(), extend="true").expect(204)
    topic.replay(0, partition=1).expect(200)
    return topic


def test_counters(server, used_topic):
    await_values(server, {"messages_produced_total": 5, "bytes_produced_total": 50,
                          "messages_consumed_total": 4, "bytes_consumed_total": 40},
                 topic=used_topic.name, partition=1)
    await_values(server, {"consume_empty_total": 1, "ack_extended_total": 1, "nack_total": 1},
                 topic=used_topic.name)


def test_partition_gauges(server, used_topic):
    labels = {"topic": used_topic.name, "partition": 1}
    await_values(server, {"consumer_lag_messages": 4, "inflight_size": 1, "acked_ahead_size": 1,
                          "consumer_dropped_messages": 0, "segments": 1,
                          "partition_size_bytes": used_topic.stats()[1]["size_bytes"]}, **labels)
    age = "leat_oldest_unconsumed_message_age_seconds"
    assert eventually(lambda: server.metrics().total(age, **labels), "an age above 0") < 600
    used_topic.delete().expect(204)
    eventually(lambda: not server.metrics().select("leat_inflight_size", **labels),
               "a deleted topic's gauges to go")


def test_types(server, used_topic):
    expected = {
        "counter": """messages_produced_total bytes_produced_total messages_consumed_total
            bytes_consumed_total consume_empty_total ack_extended_total nack_total
            http_requests_total""",
        "gauge": """consumer_lag_messages oldest_unconsumed_message_age_seconds inflight_size
            consumer_dropped_messages acked_ahead_size partition_size_bytes segments topics_total
            partitions_total http_requests_in_flight data_dir_size_bytes data_dir_available_bytes
            quarantined_copies quarantined_bytes raft_has_leader raft_term raft_voters
            raft_nonvoters raft_state""",
        "histogram": """consume_wait_seconds http_request_duration_seconds
            storage_fsync_duration_seconds""",
    }
    types = {f"leat_{name}": kind for kind, names in expected.items() for name in names.split()}
    declared = server.metrics().types
    assert {name: declared.get(name) for name in types} == types


def test_the_page_is_well_formed(server, client, used_topic):
    assert client.get("/metrics").headers.get_content_type() == "text/plain"
    metrics = server.metrics()
    series = [(name, frozenset(labels.items())) for name, labels, _ in metrics.samples]
    assert len(series) == len(set(series))
    assert all(name.startswith("leat_") for name, _ in series)

    for name in ["leat_http_request_duration_seconds", "leat_storage_fsync_duration_seconds"]:
        labels, count = metrics.select(f"{name}_count")[-1]
        buckets = sorted((float(has["le"]), value)
                         for has, value in metrics.select(f"{name}_bucket", **labels))
        assert buckets[-1] == (float("inf"), count)
        assert [value for _, value in buckets] == sorted(value for _, value in buckets)
        assert metrics.total(f"{name}_sum", **labels) > 0


def test_syncs_are_timed_for_each_partition(server, used_topic):
    count = "leat_storage_fsync_duration_seconds_count"
    assert server.metrics().total(count, topic=used_topic.name, partition=1) >= 1


def test_consume_outcomes(server, topic):
    topic.consume().expect(204)
    topic.consume(wait="50ms").expect(204)
    with waiting_polls(server, topic, query="wait=10s"):
        pass
    with waiting_polls(server, topic, query="wait=10s") as [poll]:
        topic.put("x")
        poll.response().expect(200)
    for outcome in ["no_wait", "timeout", "cancelled", "hit"]:
        await_values(server, {"consume_wait_seconds_count": 1}, topic=topic.name, outcome=outcome)
    waited_s = server.metrics().total("leat_consume_wait_seconds_sum", topic=topic.name,
                                      outcome="timeout")
    assert 0.045 <= waited_s < 45


def test_requests_are_counted_by_route(own_server):
    client = own_server.client()
    topic = client.create_topic()
    topic.get().expect(200)
    topic.get().expect(200)
    client.topic("absent").get().expect(404)
    client.get("/nothing").expect(404)
    with waiting_polls(own_server, topic, query="wait=10s"):
        pass
    for route, method, status, count in [("POST /v1/topics", "POST", 201, 1),
                                         ("GET /v1/topics/{topic}", "GET", 200, 2),
                                         ("GET /v1/topics/{topic}", "GET", 404, 1),
                                         ("unmatched", "GET", 404, 1),
                                         ("GET /v1/topics/{topic}/consume", "GET", 499, 1)]:
        await_values(own_server,
                     {"http_requests_total": count, "http_request_duration_seconds_count": count},
                     route=route, method=method, status=status)


def test_node_gauges(own_server):
    client = own_server.client()
    client.create_topic(partitions=2).put("x")
    client.create_topic(partitions=5)
    await_values(own_server, {"topics_total": 2, "partitions_total": 7, "raft_has_leader": 1,
                              "raft_voters": 1, "raft_nonvoters": 0, "quarantined_copies": 0,
                              "quarantined_bytes": 0})
    await_values(own_server, {"raft_state": 1}, state="leader")
    await_values(own_server, {"raft_state": 1})
    for name in ["leat_raft_term", "leat_data_dir_size_bytes", "leat_data_dir_available_bytes"]:
        eventually(lambda: own_server.metrics().total(name) > 0, name)


def test_the_prefix_is_a_setting(new_server):
    server = new_server(env={"LEAT_METRICS_PREFIX": "narad"}).start()
    server.client().create_topic().put("x")
    metrics = server.metrics()
    assert metrics.total("narad_messages_produced_total") == 1
    assert all(name.startswith("narad_") for name, _, _ in metrics.samples)


def test_a_metrics_listener_takes_metrics_off_the_api_port(new_server):
    server = new_server(env={"LEAT_HTTP_METRICS_ADDR": "127.0.0.1:0"}).start()
    api, side = server.client(), Client(server.listening_address("metrics"))
    api.create_topic().put("x")
    api.get("/metrics").expect(404)
    metrics = Metrics(side.get("/metrics").expect(200).body.decode())
    assert metrics.total("leat_messages_produced_total") == 1
    for client in (api, side):
        client.get("/healthz").expect(200)
        client.get("/readyz").expect(200)
    side.get("/v1/topics").expect(404)
    side.close()
