"""Where the first user and its password come from."""

import re
import stat

from harness.client import basic
from harness.server import ADMIN_PASSWORD, SECURED
from harness.users import allow, new_user
from harness.waiting import eventually

BY_DEFAULT = {"LEAT_SECURITY_ENABLED": None}
GENERATED = "seeded root admin with a generated password"
IGNORED = "NARAD_ADMIN_PASSWORD is set but ignored"


def logged(server, message):
    return [event for event in server.events() if event["msg"] == message]


def as_root(server, password):
    return server.client_as(basic("admin", password)).get("/v1/users")


def test_by_default_a_password_is_generated_once_into_a_private_file(new_server):
    server = new_server(env=BY_DEFAULT).start()
    server.client_as(None).get("/v1/topics").expect(401)
    file = server.data_dir / "admin-password"
    password = file.read_text().strip()
    assert len(password) >= 32 and password not in server.log()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    (event,) = logged(server, GENERATED)
    assert (event["level"].lower(), event["path"]) == ("warn", str(file)) and event["node"]
    (root,) = as_root(server, password).expect(200).json()
    assert root.keys() == {"username", "root", "created_at_ms", "updated_at_ms"}
    assert (root["username"], root["root"]) == ("admin", True)

    file.unlink()
    server.crash_and_restart()
    assert as_root(server, password).expect(200).json() == [root]
    assert not list(server.data_dir.glob("admin-password*")) and not logged(server, GENERATED)


def test_a_password_file_that_is_there_is_kept(new_server):
    server, old = new_server(env=BY_DEFAULT), "from an earlier life\n"
    server.data_dir.mkdir()
    (server.data_dir / "admin-password").write_text(old)
    server.start()
    (new,) = server.data_dir.glob("admin-password.*")
    assert re.fullmatch(r"\.\d+", new.suffix) and logged(server, GENERATED)[0]["path"] == str(new)
    assert (server.data_dir / "admin-password").read_text() == old
    as_root(server, old.strip()).expect(401)
    as_root(server, new.read_text().strip()).expect(200)


def test_root_waits_until_its_password_can_be_written(own_server):
    own_server.stop()
    file = own_server.data_dir / "admin-password"
    file.symlink_to(file.name)
    own_server.env.update(BY_DEFAULT)
    own_server.start()
    failure, *_ = logged(own_server, "cannot seed the root admin; trying again")
    assert file.name in failure["error"]
    as_root(own_server, "").expect(401)
    file.unlink()
    eventually(lambda: logged(own_server, GENERATED), "the next try")
    as_root(own_server, file.read_text().strip()).expect(200)


def test_the_variable_counts_only_at_the_first_start(new_server):
    server = new_server(env={**BY_DEFAULT, "NARAD_ADMIN_PASSWORD": "first"}).start()
    assert not list(server.data_dir.glob("admin-password*"))
    server.restart()
    assert not logged(server, IGNORED)
    server.env["NARAD_ADMIN_PASSWORD"] = "second"
    server.restart()
    assert len(logged(server, IGNORED)) == 1
    as_root(server, "second").expect(401)
    as_root(server, "first").expect(200)


def test_a_password_that_is_too_long_stops_the_start(new_server):
    said = new_server(env={**SECURED, "LEAT_ADMIN_PASSWORD": "p" * 73}).refusal()
    assert "LEAT_ADMIN_PASSWORD is longer than 72 bytes" in said and "ppp" not in said


def test_a_forgotten_password_is_reset_with_security_off(own_secured_server):
    server = own_secured_server
    server.env = {"LEAT_SECURITY_ENABLED": "false"}
    server.restart()
    server.client().put("/v1/users/admin/password", {"new_password": "new"}).expect(204)
    server.env = BY_DEFAULT
    server.restart()
    as_root(server, ADMIN_PASSWORD).expect(401)
    as_root(server, "new").expect(200)


def test_what_was_made_with_security_off_is_the_admins_once_it_is_on(own_server):
    own_server.client().post("/v1/users", {"username": "admin", "password": "p"}).expect(
        409, "the name admin is kept for the root admin")
    user = new_user(own_server, allow("create", "*"))
    topic = user.client().create_topic()
    own_server.env.update(SECURED)
    own_server.restart()
    topic.delete().expect(403, "only the topic owner or an admin may modify this topic")
    own_server.client().topic(topic.name).delete().expect(204)
    assert [found["username"] for found in as_root(own_server, ADMIN_PASSWORD).json()] == [
        "admin", user.name]
