"""A command whose input and output are a terminal."""

import os
import pty
import select
import signal
import subprocess
import termios

from harness.server import assert_no_sanitizer_report
from harness.waiting import PATIENCE_S, eventually


class Terminal:
    def __init__(self, command, env, folder):
        self._keyboard, self._device = pty.openpty()
        self._process = subprocess.Popen(command, env=env, cwd=folder, stdin=self._device,
                                         stdout=self._device, stderr=self._device)
        self.shown = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._keyboard)
        os.close(self._device)

    def _look(self):
        while select.select([self._keyboard], [], [], 0)[0]:
            self.shown += os.read(self._keyboard, 4096).decode(errors="replace")
        return self.shown

    def await_text(self, words):
        eventually(lambda: words in self._look(), f"{words!r} on the terminal")

    def answer(self, question, line):
        self.await_text(question)
        os.write(self._keyboard, f"{line}\n".encode())

    def echoes(self):
        return bool(termios.tcgetattr(self._device)[3] & termios.ECHO)

    def interrupt(self):
        self._process.send_signal(signal.SIGINT)

    def wait(self):
        status = self._process.wait(PATIENCE_S)
        # The kernel hands output on a little later, so this marks its end.
        os.write(self._device, b"[ended]")
        self.await_text("[ended]")
        assert_no_sanitizer_report(self.shown)
        return status
