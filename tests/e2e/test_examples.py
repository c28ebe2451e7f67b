"""Each example, run as its reader would run it. The scripts check their own results."""

import subprocess

import pytest

from harness.examples import EXAMPLES, example_environment
from harness.server import assert_no_sanitizer_report
from harness.waiting import PATIENCE_S

NAMES = sorted(script.parent.name for script in EXAMPLES.glob("*/run.sh"))


# The webhooks have a file of their own.
@pytest.mark.parametrize("name", [name for name in NAMES if name != "webhooks"])
def test_an_example_runs_on_a_fresh_server(name, own_server, tmp_path):
    env = example_environment(tmp_path, own_server.url)
    done = subprocess.run([EXAMPLES / name / "run.sh"], env=env, cwd=tmp_path, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=4 * PATIENCE_S)
    assert_no_sanitizer_report(done.stderr)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_index_lists_every_example():
    index = (EXAMPLES / "README.md").read_text()
    assert NAMES and [name for name in NAMES if f"({name}/run.sh)" not in index] == []


def test_the_manual_shows_the_manifest_as_it_is():
    manual = (EXAMPLES.parent / "docs" / "manifest.md").read_text()
    assert f"```toml\n{(EXAMPLES / 'manifest' / 'leat.toml').read_text()}```" in manual
