"""Each example, run as its reader would run it. The scripts check their own results."""

import os
import subprocess
from pathlib import Path

import pytest

from harness.server import BINARY, assert_no_sanitizer_report, clean_environment
from harness.waiting import PATIENCE_S

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
NAMES = sorted(script.parent.name for script in EXAMPLES.glob("*/run.sh"))


@pytest.mark.parametrize("name", NAMES)
def test_an_example_runs_on_a_fresh_server(name, own_server, tmp_path):
    (tmp_path / "leat").symlink_to(BINARY)
    env = {**clean_environment(), "LEAT_ADDR": own_server.url, "LEAT_CONFIG_DIR": str(tmp_path),
           "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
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
