"""`leat mapping test` gives what a real nats-server delivers, on seeded rules and subjects.

LEAT_BINARY and NATS_SERVER name the two programs. Debian 12's nats-server 2.9 has no `left`,
`right`, `random` or `partition(n)`, and wants every wildcard of a source used.
"""

import json
import os
import random
import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

BUILD = Path(__file__).resolve().parents[2] / "build"
LEAT = os.environ.get("LEAT_BINARY") or BUILD / "leat"
NATS_SERVER = os.environ.get("NATS_SERVER") or BUILD / "deps" / "bin" / "nats-server"

RULE_COUNT = 60
SUBJECTS_PER_RULE = 40
PATIENCE_S = 30


def random_cut(rng, wildcard):
    name = rng.choice(["splitFromLeft", "splitFromRight", "sliceFromLeft", "sliceFromRight"])
    name = rng.choice([name, name.lower(), "S" + name[1:]])
    return f"{name}({wildcard},{rng.choice([-1, 0, 2, 3, 4, 7, 30])})"


def random_partition(rng, wildcard):
    count = rng.choice([1, 3, 16, 1000, 2**31 - 1])
    wildcards = [wildcard] + [rng.randint(1, wildcard) for _ in range(rng.randrange(3))]
    return f"partition({count},{', '.join(map(str, wildcards))})"


def random_split(rng, wildcard):
    return f"split({wildcard},{rng.choice(['-', '_-', 'ab'])})"


def plain_wildcard(_, wildcard):
    return f"wildcard({wildcard})"


def random_rule(rng, name, function):
    count = rng.randint(1, 3)
    source = ["*"] * count + ["x"] * rng.randrange(3)
    space = rng.choice(["", " "])
    destination = ["{{" + space + function(rng, n) + space + "}}" for n in range(1, count + 1)]
    destination += rng.sample(["y", f"${rng.randint(1, count)}", "$y"], rng.randrange(3))
    rng.shuffle(source)
    rng.shuffle(destination)
    rest = [">"] * rng.randrange(2)
    return ".".join([name, *source, *rest]), ".".join(["out", *destination, *rest])


def random_token(rng, letters):
    """Separators come anywhere, but not twice at the start: nats-server gives an empty token for
    that, and so no subject."""
    start = rng.choice(["", "", "-", "ab", "_-"]) + rng.choice("cd0")
    return start + "".join(rng.choices(letters, k=rng.randrange(6)))


def random_subject(rng, source, letters):
    lengths = {"*": 1, ">": rng.randint(1, 3)}
    return ".".join(".".join(random_token(rng, letters) for _ in range(lengths[token]))
                    if token in lengths else token for token in source.split("."))


@contextmanager
def nats_server(folder, rules):
    """Runs one with these mappings, and gives its port."""
    config = folder / "nats.conf"
    config.write_text(json.dumps({"mappings": rules}, indent=1))
    command = [NATS_SERVER, "--config", config, "--addr", "127.0.0.1", "--port", "-1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            while not (found := re.search(r"client connections on 127\.0\.0\.1:(\d+)", log)):
                line = process.stderr.readline()
                assert line, f"nats-server ended:\n{log}"
                log += line
            yield int(found[1])
        finally:
            process.kill()


def mapped_by_nats(port, subjects):
    with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as connection:
        commands = ['CONNECT {"verbose":false}', "SUB > 1",
                    *(f"PUB {subject} 0\r\n" for subject in subjects), "PING", ""]
        connection.sendall("\r\n".join(commands).encode())
        mapped = []
        with connection.makefile(encoding="utf-8") as lines:
            while (line := lines.readline()) != "PONG\n":
                assert line and not line.startswith("-ERR"), line
                if line.startswith("MSG "):
                    mapped.append(line.split(" ")[1])
        return mapped


def mapped_by_leat(source, destination, subjects):
    done = subprocess.run([LEAT, "mapping", "test", "--", source, destination, *subjects],
                          capture_output=True, encoding="utf-8", timeout=PATIENCE_S)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@pytest.mark.parametrize("function", [plain_wildcard, random_partition, random_split, random_cut])
def test_results_are_those_of_nats_server(function, tmp_path):
    rng = random.Random(function.__name__)
    # A cut through a character gives bytes that Leat refuses as a subject.
    letters = ["a", "b", "ab", "-", "_", "7"] + ([] if function is random_cut else ["é", "語"])
    rules = dict(random_rule(rng, f"in{n}", function) for n in range(RULE_COUNT))
    with nats_server(tmp_path, rules) as port:
        for source, destination in rules.items():
            subjects = [random_subject(rng, source, letters) for _ in range(SUBJECTS_PER_RULE)]
            expected = mapped_by_nats(port, subjects)
            assert len(expected) == len(subjects)
            assert mapped_by_leat(source, destination, subjects) == expected, (source, destination)
