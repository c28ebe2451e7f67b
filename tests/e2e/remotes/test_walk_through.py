"""The commands of docs/remotes.md, pasted into a shell."""

import os
import re
import signal
import subprocess
from contextlib import suppress

from harness.cluster import Loopback
from harness.scratch import scratch_folders
from harness.server import BINARY, assert_no_sanitizer_report, clean_environment
from harness.system import require_program
from harness.waiting import PATIENCE_S
from harness.walkthrough import shell_blocks


def run_script(script, folder):
    """Its servers share its process group, and end with it."""
    env = {**clean_environment(), "PATH": f"{BINARY.parent}:/usr/bin:/bin", "HOME": str(folder)}
    with (folder / "output").open("w") as output:
        shell = subprocess.Popen(["sh", "-ec", script], cwd=folder, env=env, stdout=output,
                                 stderr=output, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        status = shell.wait(2 * PATIENCE_S)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    text = (folder / "output").read_text()
    assert status == 0, text
    return text


def test_two_sites_mirror_a_topic_and_one_takes_over(request, tmp_path_factory):
    require_program("openssl")
    script = "echo ---\n".join(shell_blocks("remotes.md"))
    ports = {port: Loopback().place()[1] for port in ("7001", "7002", "7011", "7012")}
    script = re.sub("|".join(ports), lambda port: str(ports[port[0]]), script)
    script = script.replace("127.0.0.1", Loopback().place()[0])
    with scratch_folders(request, tmp_path_factory, "walk") as new_folder:
        folder = new_folder()
        *_, mirrored, taken_over = run_script(script, folder).split("---\n")
        assert re.findall(r'"order":(\d)', mirrored) == ["1", "1"]
        assert re.findall(r'"order":(\d)', taken_over) == ["1", "2"]
        for site in "east", "west":
            assert_no_sanitizer_report((folder / f"{site}.log").read_text())
