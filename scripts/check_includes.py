"""Checks the layering of src/: a folder uses only those before it, and the core does no I/O."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

CORE = ["base", "model", "format", "schema", "routing", "meta", "cluster", "broker", "gateway",
        "moves", "replication"]
LAYERS = CORE + ["store", "work", "auth", "net", "remotes", "manifest", "api", "server",
                 "backup", "check", "cli"]
# All else in api/ is the handlers of one subject.
UNDER_HANDLERS = ("call", "guard")

# A list of what is allowed, so that a header which nobody thought of is refused.
CORE_HEADERS = {
    "assert.h", "emmintrin.h", "endian.h", "errno.h", "float.h", "inttypes.h",
    "limits.h", "math.h", "stdalign.h", "stdarg.h", "stdatomic.h", "stdbool.h", "stddef.h",
    "stdint.h", "stdio.h", "stdlib.h", "string.h", "strings.h",
    "idn2.h", "isa-l/crc.h", "jansson.h", "raft.h", "re2/re2.h", "sodium.h", "zlib.h", "zstd.h",
}
# The core needs <stdio.h> for snprintf and <stdlib.h> for free, but not for these.
OUTSIDE_WORLD = re.compile(
    r"\b(FILE|stdin|stdout|stderr)\b|(?<![\w.>])"
    r"(v?[df]?printf|puts|putchar|getchar|scanf|perror|fopen|popen|system|getenv|rand|random)\(")
MAY_PRINT = Path("base/invariant.c")

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'""", re.S)


def include_fault(path: Path, header: str, is_quoted: bool) -> str | None:
    layer, parts = path.parts[0], header.split("/")
    if is_quoted and (parts[0] not in LAYERS or ".." in parts):
        return f'"{header}" is not a path from src/'
    if is_quoted and LAYERS.index(parts[0]) > LAYERS.index(layer):
        return f"{layer} may not use {parts[0]}, which comes after it"
    if path.match("api/call/*") and re.match("api/.*/", header) and parts[1] not in UNDER_HANDLERS:
        return f"api/call may not use the handlers in {parts[1]}"
    if not is_quoted and layer in CORE and header not in CORE_HEADERS:
        return f"<{header}> is not known to be free of I/O, clocks and threads, as {layer} must be"
    return None


def file_faults(path: Path, text: str) -> Iterator[tuple[int, str]]:
    """Gives a line number and a reason for each fault in the file at `path` below src/."""
    layer = path.parts[0]
    if layer not in LAYERS:
        yield 1, f"not in one of the layers: {', '.join(LAYERS)}"
        return
    for number, line in enumerate(text.split("\n"), 1):
        if include := INCLUDE.match(line):
            if fault := include_fault(path, include[2], include[1] == '"'):
                yield number, fault
    if layer in CORE and path != MAY_PRINT:
        code = COMMENT_OR_LITERAL.sub(lambda match: "\n" * match[0].count("\n"), text)
        for number, line in enumerate(code.split("\n"), 1):
            if use := OUTSIDE_WORLD.search(line):
                yield number, f"{layer} may not reach the outside world with {use[1] or use[2]}"


def main(arguments: list[str]) -> int:
    found = Path(arguments[0]).rglob("*") if len(arguments) == 1 else []
    paths = sorted(path for path in found if path.suffix in (".c", ".cpp", ".h"))
    if not paths:
        print("usage: check_includes.py FOLDER_OF_C_SOURCES", file=sys.stderr)
        return 2
    faults = [f"{path}:{number}: {reason}"
              for path in paths
              for number, reason in file_faults(path.relative_to(arguments[0]),
                                                path.read_text(encoding="utf-8"))]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
