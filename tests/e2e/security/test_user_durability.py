"""Users, rights and their removal outlast the process."""

import pytest

from harness.server import SECURED
from harness.users import allow, deny, new_user
from harness.waiting import eventually

EAGER_SNAPSHOTS = {"LEAT_CLUSTER_RAFT_SNAPSHOT_THRESHOLD": "1",
                   "LEAT_CLUSTER_RAFT_SNAPSHOT_INTERVAL": "5ms",
                   "LEAT_CLUSTER_RAFT_TRAILING_LOGS": "1"}


def await_snapshot(server, user, gone):
    """Only a snapshot removes the name of a user who is `gone`. A change or two push it out."""
    def is_compacted():
        user.new_token().revoke()
        return gone.name.encode() not in (server.data_dir / "metastore" / "log").read_bytes()
    eventually(is_compacted, "a snapshot")


@pytest.mark.parametrize("snapshots", [False, True], ids=["log", "snapshot"])
def test_all_is_as_it_was_after_a_kill(new_server, snapshots):
    server = new_server(env={**SECURED, **(EAGER_SNAPSHOTS if snapshots else {})}).start()
    root = server.client()
    user, gone = new_user(server, allow("create", "*")), new_user(server, allow("create", "*"))
    owned, orphan = user.client().create_topic(), gone.client().create_topic()
    whole, revoked = user.new_token(ttl_ms=86_400_000), user.new_token()
    narrow, empty = user.new_token(grants=[allow("describe", "*")]), user.new_token(grants=[])
    ended = [user.client(), gone.client(), gone.new_token().client(), revoked.client(),
             user.new_token(ttl_ms=1).client()]
    user.set_password("new")
    user.set_grants(allow("produce", "*"), deny("produce", orphan.name))
    revoked.revoke()
    gone.delete()
    if snapshots:
        await_snapshot(server, user, gone)
    paths = "/v1/users", f"{user.path}/tokens", "/v1/topics"
    before = [root.get(path).expect(200).json() for path in paths]

    server.crash_and_restart()
    assert [root.get(path).expect(200).json() for path in paths] == before
    assert [client.get("/v1/whoami").status for client in ended] == [401] * len(ended)
    for holder in user, whole:
        holder.topic(owned).produce("m").expect(202)
        holder.topic(orphan).produce("m").expect(403)
    narrow.topic(owned).get().expect(200)
    narrow.topic(owned).produce("m").expect(403)
    empty.topic(owned).get().expect(403)
    user.topic(owned).delete().expect(204)
