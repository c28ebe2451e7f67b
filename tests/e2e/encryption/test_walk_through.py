"""The walk-through of docs/encryption.md, pasted into a shell."""

import re
import subprocess
from pathlib import Path

from encryption.sealed import KEYED, files_with
from harness.server import BINARY, clean_environment
from harness.system import require_program
from harness.waiting import PATIENCE_S

MANUAL = Path(__file__).resolve().parents[3] / "docs" / "encryption.md"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL.read_text(), re.DOTALL)


def test_one_key_goes_from_a_topic_its_child_the_store_and_three_disks(new_cluster, bucket):
    require_program("jq")
    cluster = new_cluster({**KEYED, **bucket.env()}).start()
    env = {**clean_environment(), "PATH": f"{BINARY.parent}:/usr/bin:/bin",
           "HOME": str(cluster["n1"].folder), "LEAT_ADDR": cluster["n1"].url,
           "DATA_DIRS": " ".join(str(node.data_dir) for node in cluster)}

    def run(script):
        done = subprocess.run(["sh", "-ec", script], env=env, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, timeout=4 * PATIENCE_S)
        assert done.returncode == 0, done.stderr
        return done.stdout
    preparation, *steps = blocks("sh")
    run(preparation)
    assert run("".join(steps)) == "".join(blocks("text"))

    objects = b"".join(map(bucket.read, bucket.sizes()))
    assert b"user-7" in objects and b" Street" not in objects
    assert not any(files_with(node, " Street") for node in cluster)
