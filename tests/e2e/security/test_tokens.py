"""Bearer tokens that the server makes."""

import pytest

from harness.client import bearer
from harness.users import Token, allow, deny, new_user
from harness.waiting import eventually

DAY_MS = 86_400_000


def test_a_token_is_shown_once_and_then_listed_until_it_is_revoked(server, topic):
    user = new_user(server, allow("produce", topic.name))
    own, path = user.client(), f"{user.path}/tokens"
    answer = own.post(path, {"name": "ci", "ttl_ms": DAY_MS}).expect(201)
    assert answer.headers["Cache-Control"] == "no-store"
    token, other = Token(user, answer.json()), user.new_token(grants=[allow("consume", "a*")])
    assert token.created["expires_at_ms"] == token.created["created_at_ms"] + DAY_MS
    assert other.created.keys() == {"id", "name", "token", "created_at_ms", "grants"}
    listed = [{key: value for key, value in made.created.items() if key != "token"}
              for made in (token, other)]
    assert own.get(path).expect(200).json() == listed

    token.topic(topic).put("m")
    assert token.client().get("/v1/whoami").json() == {
        "username": user.name, "grants": [allow("produce", topic.name)], "via": "token"}
    token.client().delete(token.path).expect(204)
    token.topic(topic).produce("m").expect(401)
    own.delete(token.path).expect(404, "token not found")
    assert own.get(path).json() == listed[1:]


def test_every_part_of_a_token_counts(server, user_with):
    user = user_with()
    secret, other = user.new_token().secret, user.new_token().secret
    for forged in (secret[:-1], secret + "0", secret[:21], secret[:21] + other[21:],
                   secret[:-1] + ("1" if secret[-1] == "0" else "0")):
        server.client_as(bearer(forged)).get("/v1/whoami").expect(401)


def test_a_token_ends_with_its_time(server):
    user = new_user(server)
    token = user.new_token(ttl_ms=200)
    connection = token.client()
    eventually(lambda: connection.get("/v1/whoami").status == 401, "the token to expire")
    assert user.client().get(f"{user.path}/tokens").json() == []


@pytest.mark.parametrize("fields, error", [
    ({"name": None}, "...name..."), ({"name": "a b"}, "...name..."),
    ({"name": "n" * 65}, "...name..."), ({"ttl_ms": -1}, "...must not be negative"),
    ({"ttl_ms": 3654 * DAY_MS}, "...ten years..."), ({"ttl_ms": "1h"}, "...must be a number..."),
    ({"ttl": 1}, '...unknown field "ttl"'), ({"grants": [allow("produce")]}, "...one pattern"),
    ({"grants": [allow("produce", *["a"] * 65)]}, "...more than 64 patterns"),
])
def test_a_bad_token_is_refused(client, user_with, fields, error):
    client.post(f"{user_with().path}/tokens", {"name": "t", **fields}).expect(400, error)


def test_a_user_has_at_most_64(server, client):
    user = new_user(server)
    tokens = [user.new_token() for _ in range(64)]
    client.post(f"{user.path}/tokens", {"name": "t"}).expect(409, "too many tokens...")
    tokens[0].revoke()
    user.new_token()


def test_a_token_has_what_both_it_and_its_user_have_at_the_time(client, topic, user_with):
    other = client.create_topic()
    user = user_with(allow("produce", "*"))
    token = user.new_token(grants=[allow("produce", "*"), deny("produce", other.name),
                                   allow("consume", topic.name)])
    token.topic(topic).produce("m").expect(202)
    token.topic(other).produce("m").expect(403)
    token.topic(topic).consume().expect(403)
    user.set_grants(allow("consume", "*"))
    token.topic(topic).produce("m").expect(403)
    token.topic(topic).consume().expect(200)
    token.topic(other).consume().expect(403)


def test_a_token_is_an_admin_only_if_both_are(topic, user_with):
    user = user_with()
    token = user.new_token(grants=[allow("admin")])
    token.client().get("/v1/users").expect(403)
    token.topic(topic).get().expect(403)
    user.set_grants(allow("admin"))
    token.client().get("/v1/users").expect(200)
    user.new_token(grants=[allow("produce", "*")]).client().get("/v1/users").expect(403)


def test_a_narrow_token_of_root_is_narrow(server, client, topic):
    made = client.post("/v1/users/admin/tokens",
                       {"name": "t", "grants": [allow("produce", topic.name)]}).expect(201).json()
    narrow = server.client_as(bearer(made["token"]))
    narrow.topic(topic.name).put("m")
    for answer in (narrow.get("/v1/users"), narrow.delete(topic.path),
                   narrow.get(client.create_topic().path)):
        answer.expect(403)


def test_a_narrow_token_has_neither_its_users_topics_nor_the_account(user_with):
    user = user_with(allow("create", "*"))
    topic, whole, narrow = user.client().create_topic(), user.new_token(), user.new_token(grants=[])
    for answer in (narrow.topic(topic).get(), narrow.topic(topic).delete(),
                   narrow.client().get(f"{user.path}/tokens"), narrow.client().delete(whole.path)):
        answer.expect(403)
    whole.topic(topic).delete().expect(204)


@pytest.mark.parametrize("grants", [[], [allow("admin")]], ids=["user", "admin"])
def test_a_token_cannot_make_tokens_or_change_passwords(user_with, grants):
    user = user_with(*grants)
    thief = user.new_token().client()
    thief.post(f"{user.path}/tokens", {"name": "t"}).expect(
        403, "a bearer token cannot make a token")
    thief.put(f"{user.path}/password", {"current_password": user.password, "new_password": "x"}
              ).expect(403, "a bearer token cannot change a password")


def test_a_token_is_revoked_only_under_its_own_user(user_with):
    user, token = user_with(), user_with().new_token()
    for operand in token.created["id"], "0" * 16, "nonsense":
        user.client().delete(f"{user.path}/tokens/{operand}").expect(404, "token not found")
    token.client().get("/v1/whoami").expect(200)


def test_a_token_outlasts_a_change_of_password(server):
    user = new_user(server)
    token = user.new_token()
    user.set_password("new")
    token.client().get("/v1/whoami").expect(200)
