"""Waiting for things to happen, on a machine that may be very busy."""

import time

# How long anything may take before a test gives up. No test measures speed.
PATIENCE_S = 30.0


def eventually(probe, what, patience_s=PATIENCE_S):
    """Calls `probe` until it returns something true, and returns that."""
    deadline = time.monotonic() + patience_s
    pause_s = 0.005
    while True:
        result = probe()
        if result:
            return result
        assert time.monotonic() < deadline, f"waited {patience_s:g} s for {what}"
        time.sleep(pause_s)
        pause_s = min(pause_s * 1.5, 0.1)
