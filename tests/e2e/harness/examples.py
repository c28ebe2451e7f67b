"""What an example's script needs in order to run as its reader would run it."""

import os
from pathlib import Path

from harness.server import BINARY, clean_environment

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"


def example_environment(folder, url):
    (folder / "leat").symlink_to(BINARY)
    return {**clean_environment(), "LEAT_ADDR": url, "LEAT_CONFIG_DIR": str(folder),
            "XDG_CACHE_HOME": str(folder / "cache"),
            "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
