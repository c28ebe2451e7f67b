"""Folders for nodes. Each node allocates some 100 MiB, and pytest would keep three whole runs."""

import shutil
from contextlib import contextmanager


@contextmanager
def scratch_folders(request, tmp_path_factory, name):
    """Gives a maker of folders, and removes them afterwards unless a test has failed meanwhile."""
    failures = request.session.testsfailed
    folders = []

    def make():
        folders.append(tmp_path_factory.mktemp(name))
        return folders[-1]
    yield make
    if request.session.testsfailed == failures:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
