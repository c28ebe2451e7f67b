"""The layering check refuses what it should, and only that."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "check_includes.py"


def check(root):
    return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


def check_file(root, path, line):
    (root / path).parent.mkdir(parents=True)
    (root / path).write_text(f"/* A comment\n * of two lines. */\n{line}\n")
    return check(root)


@pytest.mark.parametrize("path, line, reason", [
    ("base/a.c", '#include "model/topic.h"', "base may not use model"),
    ("store/a.h", '#  include "net/http.h"', "store may not use net"),
    ("store/a.c", '#include "base/../net/http.h"', "not a path from src/"),
    ("store/a.c", '#include "a.h"', "not a path from src/"),
    ("manifest/a.cpp", '#include "cli/call.h"', "manifest may not use cli"),
    ("api/call/a.c", '#include "api/topics/b.h"', "may not use the handlers in topics"),
    ("broker/a.c", "#include <uv.h>", "<uv.h>"),
    ("meta/a.c", "#include <time.h>", "<time.h>"),
    ("model/a.c", "#include <pthread.h>", "<pthread.h>"),
    ("cluster/a.c", "#include <raft/uv.h>", "<raft/uv.h>"),
    ("format/a.c", 'printf("x");', "printf"),
    ("base/a.c", "fputc('\"', stderr);", "stderr"),
])
def test_refuses(tmp_path, path, line, reason):
    result = check_file(tmp_path, path, line)
    assert result.returncode == 1
    assert f"{path}:3: " in result.stderr and reason in result.stderr


@pytest.mark.parametrize("path, line", [
    ("broker/a.c", '#include "base/slice.h"'),
    ("broker/a.c", '#include "broker/b.h"'),
    ("api/call/a.c", '#include "api/guard/b.h"'),
    ("store/a.c", "#include <unistd.h>"),
    ("base/a.c", 'snprintf(a, 9, "stderr"); buffer_printf(b, "puts(");'),
    ("base/invariant.c", 'fprintf(stderr, "x");'),
])
def test_allows(tmp_path, path, line):
    result = check_file(tmp_path, path, line)
    assert (result.returncode, result.stderr) == (0, "")


def test_refuses_a_folder_that_is_no_layer(tmp_path):
    result = check_file(tmp_path, "misc/a.c", "")
    assert result.returncode == 1 and "not in one of the layers" in result.stderr


def test_does_not_pass_for_want_of_files(tmp_path):
    assert check(tmp_path).returncode == 2
