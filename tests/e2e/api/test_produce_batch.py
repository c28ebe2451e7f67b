"""Producing a batch, plain or compressed."""

import base64
import gzip
import json

import pytest
import zstandard

from harness.client import payload_of
from harness.system import peak_resident_bytes

MIB = 1 << 20
GOOD = {"payload": "good"}


def zstd_stream(data):
    """A frame that does not declare its size, as a pipe makes it."""
    compressor = zstandard.ZstdCompressor(write_checksum=True).compressobj()
    return compressor.compress(data) + compressor.flush()


CODECS = pytest.mark.parametrize("encoding, compress", [
    pytest.param("gzip", gzip.compress, id="gzip"),
    pytest.param("zstd", zstandard.ZstdCompressor(write_checksum=True).compress, id="zstd"),
    pytest.param("zstd", zstd_stream, id="zstd-stream"),
])


def binary(data):
    return {"payload": base64.b64encode(data).decode(), "payload_encoding": "base64"}


def padded_body(size):
    return b'{"messages":[{"payload":1}]'.ljust(size - 1) + b"}"


@pytest.mark.parametrize("count", [1, 2, 1000])
def test_messages_are_stored_in_list_order(topic, count):
    answer = topic.produce_batch([{"payload": number} for number in range(count)])
    assert answer.expect(202).json() == {"accepted": count}
    assert [(m["offset"], m["payload"]) for m in topic.drain()] == [(n, n) for n in range(count)]


@pytest.mark.parametrize("source", [
    b'"ok"', b'""', b"null", b"false", b"1.50E+3", b'{ "a" :\t[1 ,\n2] }', b'"\\u00e9\\/"',
    b'{"a":1,"a":2}', b"123456789012345678901234567890"])
def test_the_source_text_is_the_message(topic, source):
    topic.produce_batch(b'{"messages":[{"payload": %s }]}' % source).expect(202)
    assert b'"payload":%s,' % source in topic.consume().expect(200).body


def test_base64_payloads_and_keys(topic):
    topic.produce_batch([
        {"payload": "/wA=", "payload_encoding": "base64", "key": "/w==", "key_encoding": "base64"},
        {**binary(b'{"a":1}'), "key": "aGk=", "key_encoding": "base64"},
    ]).expect(202)
    first, second = topic.take_many(2)
    assert payload_of(first) == b"\xff\0"
    assert (first["key"], first["key_encoding"]) == ("/w==", "base64")
    assert (second["payload"], second["key"]) == ({"a": 1}, "hi")
    assert not {"payload_encoding", "key_encoding"} & second.keys()


def test_escapes_are_read_in_keys_base64_and_field_names(topic):
    topic.produce_batch(rb'{"messages":[{"payload_encoding":"base64","p\u0061yload":"\/wA=",'
                        rb'"key":"\u00e9\ud83d\ude00\n"}]}').expect(202)
    message = topic.take()
    assert (payload_of(message), message["key"]) == (b"\xff\0", "é\U0001F600\n")


def test_placement_and_receipts(client):
    topic = client.create_topic(partitions=3)
    messages = [{"payload": 0, "key": "cam-9"}, {"payload": 1, "key": "cam-9", "partition": 0},
                {"payload": 2, "partition": 1}, {"payload": 3, "key": "cam-9"}]
    places = [(2, 0), (0, 0), (1, 0), (2, 1)]
    assert topic.produce_batch(messages, receipt="true").expect(202).json() == {
        "accepted": 4,
        "receipts": [{"partition": p, "offset": o, "duplicate": False} for p, o in places]}
    for sent, (partition, offset) in zip(messages, places):
        got = topic.replay(offset, partition).expect(200).json()
        assert (got["payload"], got.get("key")) == (sent["payload"], sent.get("key"))


def test_keyless_messages_go_round_robin(client):
    topic = client.create_topic(partitions=3)
    topic.put_batch(range(6))
    topic.put_batch(range(6), key="")
    assert [partition["next_offset"] for partition in topic.stats()] == [4, 4, 4]


@pytest.mark.parametrize("bad, error", [
    ({}, "message 1: message required"),
    (binary(b""), "message 1: message required"),
    ({"payload": 1, "partition": 1}, "message 1: invalid argument: partition out of range"),
    ({"payload": 1, "partition": -1}, "message 1: invalid partition: ..."),
    ({"payload": "!!!!", "payload_encoding": "base64"}, "message 1: ..."),
    ({"payload": "/wA", "payload_encoding": "base64"}, "message 1: ..."),
    ({"payload": "_wA=", "payload_encoding": "base64"}, "message 1: ..."),
    ({"payload": 1234, "payload_encoding": "base64"}, "message 1: ..."),
    ({"payload": "ff", "payload_encoding": "hex"}, "message 1: ..."),
    ({"payload": 1, "key": "!", "key_encoding": "base64"}, "message 1: ..."),
    ({"payload": 1, "key": "ff", "key_encoding": "hex"}, "message 1: ..."),
    ({"payload": 1, "key": 7}, "...invalid json: ..."),
    ({"payload": 1, "partition": "0"}, "...invalid json: ..."),
    ({"payload": 1, "colour": "red"}, '...invalid json: json: unknown field "colour"'),
    (7, "...invalid json: ..."),
], ids=str)
def test_one_bad_message_refuses_the_batch(topic, bad, error):
    topic.produce_batch([GOOD, bad, GOOD]).expect(400, error)
    assert topic.stored() == 0


def test_the_first_bad_message_is_the_one_named(topic):
    too_large = binary(b"x" * (MIB + 1))
    astray = {"payload": 1, "partition": 9}
    topic.produce_batch([astray, too_large]).expect(400, "message 0: ...")
    topic.produce_batch([too_large, astray]).expect(413, "message 0: message too large")


def test_too_few_and_too_many(topic):
    topic.produce_batch([]).expect(400, "messages required")
    topic.produce_batch({}).expect(400, "messages required")
    topic.produce_batch([GOOD] * 1001).expect(400, "too many messages: ...")
    assert topic.stored() == 0


@pytest.mark.parametrize("query", [{"key": "k"}, {"partition": 0}], ids=str)
def test_placement_in_the_query_is_refused(topic, query):
    topic.produce_batch([GOOD], **query).expect(400)
    assert topic.stored() == 0


def test_the_limit_on_a_payload(topic):
    for over in [binary(b"\xff" * (MIB + 1)), {"payload": "x" * (MIB - 1)}]:
        topic.produce_batch([GOOD, over]).expect(413, "message 1: message too large")
    assert topic.stored() == 0
    topic.produce_batch([binary(b"\xff" * MIB), {"payload": "x" * (MIB - 2)}]).expect(202)
    first, second = topic.take_many(2)
    assert payload_of(first) == b"\xff" * MIB
    assert second["payload"] == "x" * (MIB - 2)


def test_the_limit_on_the_body(topic):
    topic.produce_batch(padded_body(16 * MIB)).expect(202)
    topic.produce_batch(padded_body(16 * MIB + 1)).expect(413)
    assert topic.stored() == 1


def test_a_batch_that_is_all_payload(topic):
    payloads = [chr(ord("a") + number) * (MIB - 100) for number in range(16)]
    topic.put_batch(payloads)
    assert [message["payload"] for message in topic.drain()] == payloads


@CODECS
def test_a_compressed_batch(topic, encoding, compress):
    body = json.dumps({"messages": [{"payload": number} for number in range(500)]}).encode()
    answer = topic.produce_batch(compress(body), {"Content-Encoding": encoding})
    assert answer.expect(202).json() == {"accepted": 500}
    assert [message["payload"] for message in topic.drain()] == list(range(500))


@CODECS
def test_a_body_compressed_in_two_parts(topic, encoding, compress):
    body = compress(b'{"messages":[{"pay') + compress(b'load":1}]}')
    topic.produce_batch(body, {"Content-Encoding": encoding}).expect(202)
    assert topic.take()["payload"] == 1


@CODECS
def test_the_limit_holds_for_the_decoded_body(topic, encoding, compress):
    headers = {"Content-Encoding": encoding}
    topic.produce_batch(compress(padded_body(16 * MIB)), headers).expect(202)
    topic.produce_batch(compress(padded_body(16 * MIB + 1)), headers).expect(413)
    assert topic.stored() == 1


@CODECS
def test_corrupt_compression(topic, encoding, compress):
    plain = padded_body(1000)
    whole = compress(plain)
    wrong_trailer = whole[:-1] + bytes([whole[-1] ^ 1])
    for body in [plain, b"", whole[:len(whole) // 2], whole[:-1], wrong_trailer, whole + b"junk"]:
        topic.produce_batch(body, {"Content-Encoding": encoding}).expect(400)
    assert topic.stored() == 0


@pytest.mark.parametrize("encoding", ["br", "deflate", "gzip, zstd"])
def test_other_encodings(topic, encoding):
    answer = topic.produce_batch([GOOD], {"Content-Encoding": encoding})
    answer.expect(415, "unsupported Content-Encoding: want zstd, gzip or none")
    assert topic.stored() == 0


def test_a_repeated_list_replaces_the_one_before_and_its_memory(own_server):
    topic = own_server.client().create_topic()
    full = '"messages":' + json.dumps([{"payload": 1}] * 1000)
    body = "{" + ",".join([full] * 60 + ['"messages":[{"payload":"last"}]']) + "}"
    before = peak_resident_bytes(own_server.pid)
    answer = own_server.client().post(f"/v1/topics/{topic.name}/produce/batch", body.encode(),
                                      headers={"X-Leat-Header-a": "x" * 8000})
    assert answer.expect(202).json() == {"accepted": 1}
    assert [message["payload"] for message in topic.drain()] == ["last"]
    # Each list's messages hold 8 MB of headers.
    assert peak_resident_bytes(own_server.pid) - before < 200 * MIB
