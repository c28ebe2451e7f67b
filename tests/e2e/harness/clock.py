"""A wall clock that a test sets, through libfaketime."""

from pathlib import Path

import pytest

from harness.system import require_preloading


class WallClock:
    def __init__(self, path):
        self.path = path
        self.set(minutes=0)

    def set(self, minutes):
        """Puts the servers' clock this far from the real one."""
        draft = self.path.with_suffix(".new")
        draft.write_text(f"{minutes * 60:+d}\n")
        draft.replace(self.path)

    def environment(self):
        """For a server that is to go by this clock."""
        require_preloading()
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        if library is None:
            pytest.skip("libfaketime is not installed")
        return {"LD_PRELOAD": library, "FAKETIME_TIMESTAMP_FILE": self.path,
                "FAKETIME_NO_CACHE": 1, "DONT_FAKE_MONOTONIC": 1}
