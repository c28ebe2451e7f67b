"""Runs the manifest commands against a server."""


class Site:
    """A server of the test's own, and the manifest commands."""

    def __init__(self, leat, server):
        leat.url = server.url
        self.leat = leat
        self.client = server.client()

    def run(self, command, text, *flags, **options):
        (self.leat.folder / "m.toml").write_text(text)
        return self.leat(command, "m.toml", *flags, **options)

    def changes(self, text, *flags, command="plan"):
        report = self.run(command, text, "--json", *flags).json()
        return [f"{c['action']} {c['kind']} {c['name']}".strip() for c in report["changes"]]

    def apply(self, text, *flags):
        """Returns the changes, after which there must be none left."""
        made = self.changes(text, "--yes", *flags, command="apply")
        assert self.changes(text, *flags) == []
        return made

    def export(self):
        return self.leat("export").ok().stdout.decode()

    def refuses(self, text, words, *flags):
        before = self.export()
        assert words in self.run("plan", text, *flags).fails("fault").stderr
        assert words in self.run("apply", text, "--yes", *flags).fails("fault").stderr
        assert self.export() == before

    def get(self, path):
        return self.client.get(f"/v1/{path}").expect(200).json()

    def put(self, path, body, **query):
        answer = self.client.request("PUT", f"/v1/{path}", body, **query)
        assert answer.status in (200, 201), answer
