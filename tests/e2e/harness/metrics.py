"""A strict reader of the Prometheus text format."""

import re

_NAME = r"[a-zA-Z_:][a-zA-Z0-9_:]*"
_LABEL = r'([a-zA-Z_]\w*)="((?:[^"\\]|\\[\\"n])*)"'
_SAMPLE = re.compile(rf"(?P<name>{_NAME})(?:\{{(?P<labels>(?:{_LABEL},?)*)\}})? (?P<value>\S+)")


class Metrics:
    def __init__(self, text):
        assert text.endswith("\n")
        self.types = {}
        self.samples = []
        for line in text.splitlines():
            if line.startswith("# TYPE "):
                name, kind = line.split()[2:]
                assert name not in self.types, f"declared twice: {name}"
                self.types[name] = kind
            elif line and not line.startswith("#"):
                match = _SAMPLE.fullmatch(line)
                assert match, f"not a sample: {line!r}"
                labels = dict(re.findall(_LABEL, match["labels"] or ""))
                self.samples.append((match["name"], labels, float(match["value"])))

    def select(self, name, **labels):
        """The (labels, value) of each series that has this name and at least these labels."""
        wanted = {key: str(value) for key, value in labels.items()}.items()
        return [(has, value) for found, has, value in self.samples
                if found == name and wanted <= has.items()]

    def total(self, name, **labels):
        return sum(value for _, value in self.select(name, **labels))
