"""The shell commands of a doc, run as its reader would run them."""

import re
import subprocess
from pathlib import Path

from harness.examples import example_environment
from harness.server import assert_no_sanitizer_report
from harness.waiting import PATIENCE_S

DOCS = Path(__file__).resolve().parents[3] / "docs"


def shell_blocks(doc, language="sh"):
    blocks = re.findall(rf"```{language}\n(.*?)```", (DOCS / doc).read_text(), re.DOTALL)
    assert blocks, f"{doc} has no {language} block"
    return blocks


def run_shell(commands, folder, env):
    """Each command must succeed. Returns what they printed."""
    done = subprocess.run(["sh", "-ec", commands], env=env, cwd=folder, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=4 * PATIENCE_S)
    assert_no_sanitizer_report(done.stderr)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def paste(doc, folder, url):
    """Runs all of a doc's commands in `folder`, against the server at `url`."""
    return run_shell("".join(shell_blocks(doc)), folder, example_environment(folder, url))
