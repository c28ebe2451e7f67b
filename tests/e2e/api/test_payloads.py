"""How stored bytes appear in a consume's answer: embedded, as a string, or as base64."""

import os
import random
from pathlib import Path

import pytest

from harness.client import payload_of


def suite_cases(prefix):
    folder = Path(os.environ.get("LEAT_SUITES", "")) / "json-parsing"
    if not os.environ.get("LEAT_SUITES") or not folder.is_dir():
        pytest.skip("LEAT_SUITES does not name a folder that holds json-parsing")
    cases = {path.name: path.read_bytes() for path in sorted(folder.glob(f"{prefix}_*.json"))}
    assert cases
    return cases


def round_trip(topic, payload):
    topic.put(payload)
    return topic.consume().expect(200)


def is_embedded(answer, payload):
    return b'"payload":%s,' % payload in answer.body and b'"payload_encoding"' not in answer.body


def is_quoted(answer, payload):
    """Whether it came as a string if it is UTF-8, and as base64 if not."""
    message = answer.json()
    is_text = payload.decode(errors="ignore").encode() == payload
    return (message.get("payload_encoding") == (None if is_text else "base64")
            and isinstance(message["payload"], str) and payload_of(message) == payload)


@pytest.mark.parametrize("payload", [
    b'{"lux": 40}', b' \t[1,\r\n 2]\n', b'"text"', b"0", b"-0.0e-0", b"null", b"true",
    '"é\u2028<&>"'.encode(), b'{"a":1,"a":2}', b"1e999"])
def test_json_is_embedded_byte_for_byte(topic, payload):
    assert is_embedded(round_trip(topic, payload), payload)


@pytest.mark.parametrize("payload", [
    b"hello", b" ", b"01", b"NaN", b"{", b"1 2", b'1,"receipt_handle":"0:0:1"', b'say "hi" \\',
    bytes(range(128)), "é€\U0001F600\uFFFD".encode(), b"\xef\xbb\xbf{}",
    b"\xff", b"\xff\0", b"\xfb\xff\xfe", b"caf\xc3", b"\xc0\x80", b"\xed\xa0\x80",
    b"\xf4\x90\x80\x80", b'"\xff"', "{}".encode("utf-16"),
], ids=lambda payload: ascii(payload[:16]))
def test_anything_else_is_a_string_or_base64(topic, payload):
    answer = round_trip(topic, payload)
    assert is_quoted(answer, payload), answer


def test_random_bytes_come_back(topic):
    rng = random.Random(1)
    pieces = [b'"', b"\\", b"\n", b"\0", b"plain text ", "é".encode(), "😀".encode(), b"\x7f"]
    for _ in range(200):
        payload = b"x" + b"".join(rng.choices(pieces, k=rng.randrange(60)))
        payload = payload[:rng.randint(1, len(payload))]
        assert is_quoted(round_trip(topic, payload), payload), payload


def test_a_payload_that_grows_sixfold_when_escaped(topic):
    payload = b"\x01" * (1 << 20)
    assert is_quoted(round_trip(topic, payload), payload)


@pytest.mark.parametrize("opening, closing", [(b"[", b"]"), (b'{"a":', b"}")], ids=["list", "map"])
def test_json_is_embedded_to_a_depth_of_9997(topic, opening, closing):
    deepest = opening * 9997 + b"1" + closing * 9997
    assert is_embedded(round_trip(topic, deepest), deepest)
    too_deep = opening + deepest + closing
    assert is_quoted(round_trip(topic, too_deep), too_deep)

    topic.produce_batch(b'{"messages":[{"payload":%s}]}' % deepest).expect(202)
    assert is_embedded(topic.consume(max=1).expect(200), deepest)


def test_a_key_that_is_not_utf8_is_base64(topic):
    topic.put("x", key=b"\xfb\xff")
    message = topic.take()
    assert (message["key"], message["key_encoding"]) == ("+/8=", "base64")
    assert "payload_encoding" not in message


def test_the_suites_valid_json_is_embedded(topic):
    assert [name for name, text in suite_cases("y").items()
            if not is_embedded(round_trip(topic, text), text)] == []


def test_the_suites_invalid_json_is_quoted(topic):
    assert [name for name, text in suite_cases("n").items()
            if text and not is_quoted(round_trip(topic, text), text)] == []


def test_the_suites_valid_json_passes_through_a_batch(topic):
    for name, text in suite_cases("y").items():
        assert topic.produce_batch(b'{"messages":[{"payload":%s}]}' % text).status == 202, name
        assert is_embedded(topic.consume().expect(200), text.strip()), name


def test_the_suites_invalid_json_refuses_a_batch(topic):
    assert [name for name, text in suite_cases("n").items()
            if topic.produce_batch(b'{"messages":[{"payload":%s}]}' % text).status != 400] == []
    assert topic.stored() == 0
