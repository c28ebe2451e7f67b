"""The README's first commands, pasted into a shell."""

import json
import re
import subprocess
from pathlib import Path

from harness.waiting import PATIENCE_S

README = Path(__file__).resolve().parents[2] / "README.md"


def test_the_four_lines_create_produce_consume_and_ack(own_server):
    [lines] = re.findall(r"```sh\n(.*?)```", README.read_text(), re.DOTALL)
    assert len(lines.splitlines()) == 4
    output = subprocess.run(["sh", "-e"], input=lines.replace("localhost:7942", own_server.address),
                            env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True,
                            check=True, timeout=PATIENCE_S).stdout
    created, consumed = map(json.loads, output.splitlines())
    assert (created["name"], consumed["payload"]) == ("jobs", {"resize": "cat.png"})

    own_server.restart()
    assert own_server.client().topic("jobs").drain() == []
