"""Headers that travel with a message."""

import pytest

TRACE = {"traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
         "tracestate": "Vendor=Opaque, other=1"}


def produce_single(topic, headers):
    return topic.produce("x", {f"X-Leat-Header-{name}": value for name, value in headers.items()})


def produce_in_batch(topic, headers):
    return topic.produce_batch([{"payload": "x", "headers": headers}])


BOTH_WAYS = pytest.mark.parametrize("produce", [produce_single, produce_in_batch])


@BOTH_WAYS
@pytest.mark.parametrize("headers", [
    pytest.param({"colour": "Dark Red", "quoted": 'a "b" \\ c', "empty": ""}, id="text"),
    pytest.param({f"h{number}": str(number) for number in range(32)}, id="32"),
    pytest.param({"a": "v" * 4095, "b": "v" * 4095}, id="8KiB"),
    pytest.param({"leather": "not reserved"}, id="leather"),
])
def test_headers_come_back(topic, produce, headers):
    produce(topic, headers).expect(202)
    first = topic.take()
    assert first["headers"] == headers
    topic.nack(first).expect(204)
    assert topic.take_many(1)[0]["headers"] == headers
    assert topic.replay(0).expect(200).json()["headers"] == headers


@BOTH_WAYS
@pytest.mark.parametrize("headers", [
    pytest.param({f"h{number}": "v" for number in range(33)}, id="33"),
    pytest.param({"a": "v" * 4096, "b": "v" * 4095}, id="over-8KiB"),
    pytest.param({"leat-dead-topic": "x"}, id="reserved"),
    pytest.param({"Leat-Origin": "x"}, id="reserved-in-capitals"),
    pytest.param({"": "x"}, id="no-name"),
])
def test_refused_headers(topic, produce, headers):
    produce(topic, headers).expect(400)
    assert topic.stored() == 0


@BOTH_WAYS
def test_no_headers_means_no_field(topic, produce):
    produce(topic, {}).expect(202)
    assert "headers" not in topic.take()


def test_names_are_lower_cased_and_other_request_headers_stay_out(topic):
    topic.produce("x", {"x-LEAT-header-Order-ID": "AbC", "X-Other": "no", "Cookie": "no"})
    assert topic.take()["headers"] == {"order-id": "AbC"}


def test_trace_headers_are_carried(topic):
    topic.produce("x", {name.title(): value for name, value in TRACE.items()}).expect(202)
    assert topic.take()["headers"] == TRACE


def test_each_message_of_a_batch_has_its_own(topic):
    odd = {"text": "é\r\nSet-Cookie: a=b"}
    topic.produce_batch([{"payload": 0, "headers": odd}, {"payload": 1},
                         {"payload": 2, "headers": TRACE}]).expect(202)
    assert [message.get("headers") for message in topic.take_many(3)] == [odd, None, TRACE]


@pytest.mark.parametrize("headers", [{"a": 1}, {"a": {"b": "c"}}, ["a"], "a"], ids=str)
def test_batch_headers_are_an_object_of_strings(topic, headers):
    produce_in_batch(topic, headers).expect(400)
    assert topic.stored() == 0


def test_a_value_that_is_not_utf8_cannot_spoil_an_answer(topic):
    if produce_single(topic, {"latin": b"caf\xe9"}).status == 202:
        assert topic.take()["headers"]["latin"].startswith("caf")
    else:
        assert topic.stored() == 0
