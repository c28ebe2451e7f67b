"""`whoami`, `user` and `token`, and what a refused login is told."""

import pytest

from harness.client import basic, fresh_name
from harness.server import SECURED
from harness.users import allow, deny, new_user


@pytest.fixture
def server_env():
    return SECURED


def login(user):
    return {"LEAT_USER": user.name, "LEAT_PASS": user.password}


def with_token(secret):
    return {"LEAT_USER": None, "LEAT_PASS": None, "LEAT_TOKEN": secret}


def can_log_in(server, name, password):
    return server.client_as(basic(name, password)).get("/v1/whoami").status == 200


def test_a_user_is_added_listed_and_removed(leat, server):
    name = fresh_name()
    added = leat("user", "add", name, "--user-password-stdin", "--grant", "consume:jobs, logs.*",
                 "--deny", "consume:logs.audit", "--grant", "admin",
                 stdin='\ufeffhush "é"\r\n'.encode())
    assert added.json()["grants"] == [
        allow("consume", "jobs", "logs.*"), deny("consume", "logs.audit"), allow("admin")]
    assert b"hush" not in added.stdout and can_log_in(server, name, 'hush "é"')
    assert leat("user", "info", name, "--json").json() == added.json()
    assert added.json() in leat("user", "ls").json()
    assert leat("user", "rm", name).ok().stdout == b""
    leat("user", "rm", name).fails("http 404: user not found")


def test_two_passwords_come_from_stdin_in_order(leat, server):
    name = fresh_name()
    lines = f"{leat.env.pop('LEAT_PASS')}\nsecond\n".encode()
    leat("user", "add", name, "--user-password-stdin", "--password-stdin", stdin=lines).ok()
    assert can_log_in(server, name, "second")


def test_grants_are_replaced_added_and_revoked(leat, user_with):
    user = user_with(allow("create", "*"))

    def change(command, *flags):
        return leat("user", command, user.name, *flags).json().get("grants", [])

    assert change("grant", "--grant=produce:a,b") == [allow("produce", "a", "b")]
    assert change("grant", "--add", "--grant=produce:b,c", "--deny=produce:a") == [
        allow("produce", "a", "b", "c"), deny("produce", "a")]
    leat("user", "revoke", user.name, "--grant=produce:b,x").fails("has no grant produce:x")
    assert change("revoke", "--grant=produce:b", "--deny=produce:a") == [allow("produce", "a", "c")]
    assert change("revoke", "--all") == []


def test_revoke_takes_every_copy_of_a_grant(leat, user_with):
    user = user_with(allow("consume", "a", "a"), allow("admin"), allow("consume", "b", "a"))
    left = leat("user", "revoke", user.name, "--grant=consume:a", "--grant=admin").json()
    assert left["grants"] == [allow("consume", "b")]


def test_passwd_changes_ones_own_or_anothers(leat, server):
    user = new_user(server)
    leat("ctx", "add", "mine", "-s", leat.url, "-u", user.name, "-p", user.password).ok()
    own = leat("user", "passwd", "--user-password-stdin", stdin=b"second\n", env=login(user)).ok()
    assert 'the context "mine" holds the old password' in own.stderr
    assert can_log_in(server, user.name, "second")
    leat("user", "passwd", user.name, "--user-password", "third").ok()
    assert can_log_in(server, user.name, "third")


def test_a_terminal_is_asked_for_passwords_and_shows_none(leat, server):
    name = fresh_name()
    root_password = leat.env.pop("LEAT_PASS")
    with leat.in_terminal("user", "add", name) as terminal:
        terminal.answer("password for admin: ", root_password)
        terminal.answer("new password: ", "hush")
        terminal.answer("new password again: ", "hush")
        assert terminal.wait() == 0
        assert name in terminal.shown
        assert "hush" not in terminal.shown and root_password not in terminal.shown
    assert can_log_in(server, name, "hush")


def test_a_mistyped_new_password_changes_nothing(offline):
    with offline.in_terminal("user", "add", "u") as terminal:
        terminal.answer("new password: ", "one")
        terminal.answer("again: ", "another")
        assert terminal.wait() == 1 and "the two passwords differ" in terminal.shown


def test_an_interrupted_prompt_gives_the_echo_back(offline):
    with offline.in_terminal("whoami", "-u", "u") as terminal:
        terminal.await_text("password for u: ")
        assert not terminal.echoes()
        terminal.interrupt()
        assert terminal.wait() == 1 and terminal.echoes()


def test_a_quota_changes_by_parts_and_a_refusal_says_how_long_to_wait(leat, server, topic):
    user = new_user(server, allow("produce", topic.name))
    assert leat("user", "quota", user.name).json() == {}
    leat("user", "quota", user.name, "--consume-rate=2MiB", "--max-connections=9").ok()
    expected = {"produce_bytes_per_second": 10, "consume_bytes_per_second": 2 << 20}
    assert leat("user", "quota", user.name, "--produce-rate=10",
                "--max-connections=0").json() == expected
    assert leat("user", "quota", env=login(user)).json() == expected
    leat("pub", topic.name, "x" * 1000, "--count=100", env=login(user)).fails(
        "http 429: ").fails("; try again in ")


def test_a_token_is_made_used_listed_and_revoked(leat, server, topic):
    user = new_user(server, allow("produce", "*"), allow("consume", "*"))
    assert leat("token", "ls", env=login(user)).ok().lines == ["no tokens"]
    [secret] = leat("token", "add", "ci", "--ttl=1h", f"--grant=produce:{topic.name}",
                    env=login(user)).ok().lines
    whole = leat("token", "add", "whole", "--for", user.name, "--json").json()

    me = leat("whoami", env=with_token(secret)).json()
    assert (me["username"], me["via"]) == (user.name, "token")
    leat("pub", topic.name, "m", env=with_token(secret)).ok()
    leat("sub", topic.name, env=with_token(secret)).fails('lacks the right "consume"')
    leat("bench", topic.name, "--count=20", "--consume", env=with_token(whole["token"])).ok()

    made = {token["name"]: token for token in leat("token", "ls", "--json", env=login(user)).json()}
    assert made["ci"]["expires_at_ms"] - made["ci"]["created_at_ms"] == 3600000
    rows = {row[1]: row for row in map(str.split, leat("token", "ls", "--for", user.name).lines)}
    assert rows["ci"][4:] == [f"produce:{topic.name}"]
    assert rows["whole"][3:] == ["never", "as", "its", "user"]

    assert secret not in leat("token", "rm", secret).fails("16 hex digits").stderr
    leat("token", "rm", rows["ci"][0], env=login(user)).ok()
    leat("whoami", env=with_token(secret)).fails("wrong, expired or revoked")


@pytest.mark.parametrize("env, advice", [
    ({"LEAT_USER": None, "LEAT_PASS": None}, "log in with --user, --token or --cert"),
    ({"LEAT_USER": "nobody", "LEAT_PASS": "hush"}, "no such user and password"),
    ({"LEAT_USER": "nobody", "LEAT_PASS": None}, "the user needs a password"),
])
def test_a_refused_login_is_told_what_to_do(leat, topic, env, advice):
    result = leat("sub", topic.name, env=env).fails("http 401: authentication required (")
    assert advice in result.stderr and "hush" not in result.stderr


def test_a_missing_right_is_named(leat, user_with, topic):
    leat("pub", topic.name, "m", env=login(user_with())).fails(
        f'lacks the right "produce" on "{topic.name}"); `leat whoami` shows your rights')
