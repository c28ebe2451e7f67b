"""A restored remote child sends nothing until it is resumed."""

from backup.saving import at, fill, numbers
from harness.certificates import Authority
from harness.sites import Link, Site, site_certificate


def test_it_is_paused_or_left_out_and_goes_on_from_its_position(own_server, backup, tmp_path):
    authority = Authority(tmp_path)
    certificate = site_certificate(authority)
    trust = {"LEAT_CA_FILE": authority.cert_file}
    with (Site(tmp_path / "old", authority, certificate) as old,
          Site(tmp_path / "new", authority, certificate) as new,
          Site(tmp_path / "west", authority, certificate) as west):
        west.start().add_copier()
        parent = old.allow_ports_of(west).start().create_topic()
        copy = west.create_topic(parent.name)
        link = old.link(parent, west)
        fill(parent, 5)
        link.await_sent()
        backup.take(old.node, **trust)

        backup.start_restore(new.allow_ports_of(west).start().node, **trust).report()
        link = Link(new, at(new.node, parent), link.stub)
        fill(link.parent, 3, first=5)
        link.await_status(state="paused", lag_messages=3)
        link.post("resume").expect(200)
        link.await_sent()
        assert numbers(copy) == list(range(8))

    restore = backup.start_restore(own_server)
    restore.report()
    assert "remotes and remote children were left out" in restore.stderr
    assert own_server.client().topic_names() == [parent.name]
