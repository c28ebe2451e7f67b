"""The walk-through of docs/encryption.md, pasted into a shell."""

from encryption.sealed import KEYED, files_with
from harness.examples import example_environment
from harness.system import require_program
from harness.walkthrough import run_shell, shell_blocks


def test_one_key_goes_from_a_topic_its_child_the_store_and_three_disks(new_cluster, bucket,
                                                                       tmp_path):
    require_program("jq")
    cluster = new_cluster({**KEYED, **bucket.env()}).start()
    env = {**example_environment(tmp_path, cluster["n1"].url),
           "DATA_DIRS": " ".join(str(node.data_dir) for node in cluster)}
    preparation, *steps = shell_blocks("encryption.md")
    run_shell(preparation, tmp_path, env)
    output = run_shell("".join(steps), tmp_path, env)
    assert output == "".join(shell_blocks("encryption.md", "text"))

    objects = b"".join(map(bucket.read, bucket.sizes()))
    assert b"user-7" in objects and b" Street" not in objects
    assert not any(files_with(node, " Street") for node in cluster)
