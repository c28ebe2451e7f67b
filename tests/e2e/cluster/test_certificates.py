"""Nodes that show each other certificates, besides the secret."""

from harness.certificates import DAY_S, Authority, Certificate
from harness.waiting import eventually


def showing(authority, trusted, **options):
    certificate = Certificate(authority.folder, authority, ["node"], [], **options)
    return {"LEAT_CLUSTER_TLS_CERT_FILE": certificate.cert_file,
            "LEAT_CLUSTER_TLS_KEY_FILE": certificate.key_file,
            "LEAT_CLUSTER_TLS_CA_FILE": trusted.cert_file}


def test_only_a_node_with_the_authoritys_certificate_gets_in(new_cluster, tmp_path):
    ours, theirs = Authority(tmp_path), Authority(tmp_path)
    cluster = new_cluster(size=1, env=showing(ours, ours)).start()
    stranger = cluster.outsider(cluster["n1"], **showing(theirs, ours)).launch()
    eventually(lambda: "refused a node" in cluster["n1"].log()
               and "refused by a node" in stranger.log(), "the refusal on both sides")
    friend = cluster.add_node()
    assert list(friend.members()) == ["n1", friend.id]


def test_an_expired_certificate_leaves_a_node_ready_but_degraded(new_cluster, tmp_path):
    authority = Authority(tmp_path)
    env = showing(authority, authority, valid_s=(-2 * DAY_S, -DAY_S))
    [node] = new_cluster(size=1, env=env).start()
    assert node.read("/readyz") == {"status": "ready",
                                    "degraded": ["raft_tls_certificate_expired"]}
