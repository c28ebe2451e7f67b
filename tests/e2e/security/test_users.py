"""The routes under /v1/users: what they take, and what not even an admin may do."""

import time

import pytest

from harness.client import basic, fresh_name
from harness.server import ADMIN_PASSWORD
from harness.users import allow, deny, new_user

ROOT = "/v1/users/admin"
OVER_A_MIB = b" " * (1 << 20) + b"{}"


def create(client, **fields):
    return client.post("/v1/users", {"username": fresh_name(), "password": "p", **fields})


def test_a_user_from_creation_to_deletion(client):
    name, grants = fresh_name(), [allow("produce", "logs.*", "a"), deny("consume", "*")]
    path = f"/v1/users/{name}"
    before_ms = time.time() * 1000 - 1
    made = create(client, username=name, grants=grants).expect(201).json()
    at_ms = made["created_at_ms"]
    assert before_ms <= at_ms <= time.time() * 1000
    assert made == {"username": name, "grants": grants, "created_at_ms": at_ms,
                    "updated_at_ms": at_ms}
    assert client.get(path).expect(200).json() == made
    create(client, username=name).expect(409)

    client.put(f"{path}/password", {"new_password": "q"}).expect(204)
    changed = client.get(path).json()
    assert changed["updated_at_ms"] > at_ms and {**changed, "updated_at_ms": at_ms} == made
    bare = client.put(f"{path}/grants", {"grants": []}).expect(200).json()
    assert bare.keys() == {"username", "created_at_ms", "updated_at_ms"}

    client.delete(path).expect(204)
    for answer in (client.get(path), client.delete(path), client.get(f"{path}/tokens"),
                   client.put(f"{path}/grants", {"grants": []}),
                   client.put(f"{path}/password", {"new_password": "q"})):
        answer.expect(404, "user not found")


def test_the_list_is_a_bare_array_in_name_order(client):
    names = [prefix + fresh_name() for prefix in ("z", "B", "._-" + "x" * 47)]
    for name in names:
        create(client, username=name).expect(201)
    listed = [user["username"] for user in client.get("/v1/users").expect(200).json()]
    assert listed == sorted(listed) and {"admin", *names} <= set(listed)


@pytest.mark.parametrize("fields, error", [
    *(({"username": name}, "...username...")
      for name in ("", None, ".", "..", "u" * 65, "a b", "a:b", "a/b", "é", "a\0", 7)),
    ({"password": ""}, "password required"),
    ({"password": None}, "password required"),
    ({"password": "p" * 73}, "...longer than 72 bytes"),
    ({"password": "é" * 37}, "...longer than 72 bytes"),
    ({"password": 7}, "...password must be a string..."),
    ({"root": True}, 'invalid json: json: unknown field "root"'),
    ({"grants": [allow("produce")]}, "...needs at least one pattern"),
])
def test_a_bad_user_is_refused(client, fields, error):
    create(client, **fields).expect(400, error)


@pytest.mark.parametrize("grants, error", [
    ({}, "...grants must be an array..."),
    (["produce"], "...a grant must be an object..."),
    ([None], "...a grant needs an action"),
    ([{"patterns": ["a"]}], "...a grant needs an action"),
    ([allow("prodcue", "a")], '...unknown action "prodcue"; the nearest is "produce"'),
    ([allow("Produce", "a")], "...unknown action..."),
    ([{"action": "consume", "patterns": []}], "...needs at least one pattern"),
    ([allow("admin", "*")], "...takes no patterns..."),
    ([deny("admin")], "...cannot deny"),
    ([{**allow("produce", "a"), "effect": "Deny"}], '...effect must be "allow" or "deny"...'),
    ([{**allow("produce", "a"), "efect": "deny"}], '...unknown field "efect"'),
    *(([allow("produce", "a", pattern)], "...must not be empty") for pattern in ("", None)),
    *(([allow("produce", pattern)], "...one * at its end")
      for pattern in ("*a", "a*b", "**", "a,*", "a d", "é", "a\0")),
    ([allow("produce", "a" * 256)], "...longer than 255 characters"),
    ([allow("produce", "a")] * 257, "...more than 256 grants"),
    ([allow("produce", *["a"] * 205)] * 5, "...more than 1024 patterns"),
])
def test_bad_grants_are_refused_and_change_nothing(client, user_with, grants, error):
    user = user_with(allow("consume", "kept"))
    client.put(f"{user.path}/grants", {"grants": grants}).expect(400, error)
    assert client.get(user.path).json()["grants"] == [allow("consume", "kept")]


def test_the_largest_grants_are_kept_whole(client, user_with):
    grants = [allow("consume", *(f"{i}.{j}".ljust(255, "x") + "*" for j in range(4)))
              for i in range(256)]
    assert client.get(user_with(*grants).path).json()["grants"] == grants


@pytest.mark.parametrize("method, path", [
    ("POST", "/v1/users"), ("PUT", "{}/grants"), ("PUT", "{}/password"), ("POST", "{}/tokens")])
@pytest.mark.parametrize("body", [b"", b"{", OVER_A_MIB], ids=["empty", "cut", "large"])
def test_the_admin_check_comes_before_the_body(client, user_with, method, path, body):
    path = path.format(user_with().path)
    user_with().client().request(method, path, body).expect(403)
    client.request(method, path, body).expect(400)


def test_only_root_gives_admin(client, user_with):
    admin, other = user_with(allow("admin")).client(), user_with()
    grants = [allow("produce", "a"), allow("admin")]
    refusal = "cannot grant permissions you do not hold"
    create(admin, grants=grants).expect(403, refusal)
    admin.put(f"{other.path}/grants", {"grants": grants}).expect(403, refusal)
    other.client().get("/v1/users").expect(403)
    client.put(f"{other.path}/grants", {"grants": grants}).expect(200)
    other.client().get("/v1/users").expect(200)


def test_nobody_changes_their_own_grants_or_deletes_themselves(client, user_with):
    admin = user_with(allow("admin"))
    for caller, path in (admin.client(), admin.path), (client, ROOT):
        caller.put(f"{path}/grants", {"grants": []}).expect(403, "cannot modify your own grants")
    admin.client().delete(admin.path).expect(403, "cannot delete your own account")
    client.delete(ROOT).expect(403, "the root admin cannot be deleted")


@pytest.mark.parametrize("root", [ROOT, "/v1/users/%61dmin"])
def test_roots_account_is_out_of_other_admins_reach(user_with, root):
    admin = user_with(allow("admin")).client()
    admin.put(f"{root}/grants", {"grants": []}).expect(403, "the root admin's grants are immutable")
    admin.delete(root).expect(403, "the root admin cannot be deleted")
    admin.put(f"{root}/password", {"new_password": "x", "current_password": ADMIN_PASSWORD}).expect(
        403, "only the root admin may change the root password")
    for answer in admin.post(f"{root}/tokens", {"name": "t"}), admin.get(f"{root}/tokens"):
        answer.expect(403, "only the root admin may manage the root tokens")


def test_a_user_needs_the_current_password_to_change_it(server):
    user = new_user(server)
    own, path = user.client(), f"{user.path}/password"
    for proof in {}, {"current_password": ""}, {"current_password": "wrong"}:
        own.put(path, {"new_password": "new", **proof}).expect(403, "current password is incorrect")
    proof = {"current_password": user.password}
    own.put(path, proof).expect(400, "new_password required")
    own.put(path, {"new_password": "p" * 73, **proof}).expect(400, "...longer than 72 bytes")
    own.put(path, {"new_password": "new", **proof}).expect(204)
    own.get("/v1/whoami").expect(401)
    server.client_as(basic(user.name, "new")).get("/v1/whoami").expect(200)


def test_an_admin_needs_no_current_password_even_for_their_own(own_secured_server):
    admin = new_user(own_secured_server, allow("admin"))
    for caller, name in (admin.client(), admin.name), (own_secured_server.client(), "admin"):
        caller.put(f"/v1/users/{name}/password", {"new_password": "new"}).expect(204)
        own_secured_server.client_as(basic(name, "new")).get("/v1/users").expect(200)


def test_changes_at_the_same_time_do_not_undo_each_other(server, background):
    user = new_user(server)
    hashing = background.submit(user.set_password, "new")
    count = 0
    while count == 0 or not hashing.done():
        count += 1
        user.set_grants(allow("produce", f"t{count}"))
    hashing.result()
    assert user.client().get("/v1/whoami").json()["grants"] == [allow("produce", f"t{count}")]


def test_of_many_who_create_one_name_at_once_one_succeeds(server, background):
    name = fresh_name()
    statuses = list(background.map(
        lambda i: create(server.client(), username=name, password=f"p{i}").status, range(4)))
    assert sorted(statuses) == [201, 409, 409, 409]
    server.client_as(basic(name, f"p{statuses.index(201)}")).get("/v1/whoami").expect(200)
