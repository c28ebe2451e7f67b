"""`ctx`, and which of flags, variables and a context decides a login."""

import json
import stat

import pytest

from harness.client import basic, bearer

NO_ADDR = {"LEAT_ADDR": None}


def file_of(leat):
    return leat.folder / ".config" / "leat" / "contexts.json"


def login_sent(scripted, *words, **options):
    scripted.answers = [(200, {})]
    options["env"] = {**NO_ADDR, **options.get("env", {})}
    scripted.leat("whoami", *words, **options).ok()
    return scripted.requests[-1][2]["Authorization"]


def test_contexts_are_added_selected_listed_and_removed(offline):
    assert offline("ctx", "ls").ok().lines == []
    assert offline("ctx", "add", "lab", "--server", "https://lab.invalid/", "-u", "ops",
                   "--password-stdin", stdin=b"hush\n").ok().lines == [
        'context "lab" saved (current: lab)']
    assert json.loads(file_of(offline).read_text()) == {"current": "lab", "contexts": {
        "lab": {"server": "https://lab.invalid", "user": "ops", "password": "hush"}}}
    assert offline("-s", "ci.invalid", "ctx", "add", "ci", "--token", "hush").ok().lines == [
        'context "ci" saved (current: lab)']

    selected = offline("ctx", "select", "ci").ok()
    assert selected.lines == ["current context: ci"] and "LEAT_ADDR is set" in selected.stderr
    assert [line.split() for line in offline("ctx", "ls").ok().lines] == [
        ["lab", "https://lab.invalid", "user=ops"], ["*", "ci", "http://ci.invalid", "token"]]
    listed = offline("ctx", "ls", "--json")
    assert [row["current"] for row in listed.json()] == [False, True]
    assert b"hush" not in listed.stdout

    offline("ctx", "rm", "ci").ok()
    assert [line.split()[0] for line in offline("ctx", "ls").ok().lines] == ["lab"]
    for words in ["ctx", "rm"], ["ctx", "select"], ["whoami", "--ctx"]:
        offline(*words, "ci", env=NO_ADDR).fails('unknown context "ci"')


def test_an_update_keeps_nothing_of_the_old_login(offline):
    offline("ctx", "add", "a", "-s", "http://ops:hush@old.invalid").ok()
    assert b"hush" not in offline("ctx", "ls").ok().stdout
    offline("ctx", "add", "a", "-s", "http://new.invalid").ok()
    assert "hush" not in file_of(offline).read_text()


def test_the_file_is_private_and_replaced_whole(offline):
    file = file_of(offline)
    offline("ctx", "add", "a", "-s", "a.invalid").ok()
    assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700
    file.chmod(0o644)
    with file.open() as before:
        offline("ctx", "add", "b", "-s", "b.invalid").ok()
        assert list(json.load(before)["contexts"]) == ["a"]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_writers_at_once_lose_nothing(offline):
    names = [f"c{number}" for number in range(8)]
    for running in [offline.start("ctx", "add", name, "-s", "a.invalid") for name in names]:
        running.wait().ok()
    assert sorted(json.loads(file_of(offline).read_text())["contexts"]) == names


@pytest.mark.parametrize("variable, place", [
    ("XDG_CONFIG_HOME", "leat/contexts.json"), ("LEAT_CONFIG_DIR", "contexts.json"),
    ("NARAD_CONFIG_DIR", "contexts.json"),
])
def test_where_the_file_is(offline, variable, place):
    env = {variable: offline.folder / "new" / "deep"}
    offline("ctx", "add", "a", "-s", "a.invalid", env=env).ok()
    assert (env[variable] / place).exists()
    assert len(offline("ctx", "ls", env=env).ok().lines) == 1


def test_narads_file_is_read_and_left_alone(scripted):
    theirs = scripted.leat.folder / ".config" / "narad" / "contexts.json"
    theirs.parent.mkdir(parents=True)
    text = json.dumps({"current": "old", "contexts": {
        "old": {"server": scripted.leat.url, "user": "a", "password": "b"}}}, indent=1)
    theirs.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert login_sent(scripted) == basic("a", "b")
    scripted.leat("ctx", "add", "new", "-s", "new.invalid").ok()
    assert list(json.loads(file_of(scripted.leat).read_text())["contexts"]) == ["old", "new"]
    assert theirs.read_text(encoding="utf-8-sig") == text


@pytest.mark.parametrize("text, cause", [
    ('{"contexts": {"a": {\n"password": hush', "contexts.json is not JSON"),
    ('{"contexts": ["hush"]}', "contexts.json does not hold contexts"),
])
def test_a_damaged_file_is_named_but_not_quoted_or_overwritten(offline, text, cause):
    file_of(offline).parent.mkdir(parents=True)
    file_of(offline).write_text(text)
    for words in ["whoami"], ["ctx", "add", "b", "-s", "b.invalid"]:
        assert "hush" not in offline(*words).fails(cause).stderr
    assert file_of(offline).read_text() == text


@pytest.mark.parametrize("words, env, sent", [
    ([], {}, basic("stored", "secret")),
    ([], {"NARAD_USER": "var"}, basic("var", "secret")),
    (["-p", "flag"], {"LEAT_USER": "var", "LEAT_PASS": "var"}, basic("var", "flag")),
    ([], {"LEAT_TOKEN": "var"}, bearer("var")),
    (["--token", "flag"], {"LEAT_USER": "var", "LEAT_PASS": "var"}, bearer("flag")),
    (["-u", "flag"], {"LEAT_TOKEN": "var"}, basic("flag", "secret")),
    (["--ctx", "robot"], {}, bearer("stored")),
    (["--ctx", "robot", "-u", "a", "-p", "b"], {}, basic("a", "b")),
    (["--cert", "mine.pem"], {}, None),
])
def test_a_flag_beats_a_variable_which_beats_the_context(scripted, words, env, sent):
    leat = scripted.leat
    leat("ctx", "add", "person", "-s", leat.url, "-u", "stored", "-p", "secret").ok()
    leat("ctx", "add", "robot", "-s", leat.url, "--token-stdin", stdin=b"stored\r\n").ok()
    assert login_sent(scripted, *words, env=env) == sent


def test_a_login_in_the_url_beats_the_context(scripted):
    leat = scripted.leat
    leat("ctx", "add", "a", "-s", leat.url, "--token", "stored").ok()
    assert login_sent(scripted, "-s", leat.url.replace("//", "//u:p%40@")) == basic("u", "p@")


@pytest.mark.parametrize("variable", ["NARAD_ADDR", "LEAT_USER", "NARAD_PASS", "LEAT_TOKEN"])
def test_a_named_context_does_not_mix_with_variables(offline, variable):
    offline("ctx", "add", "a", "-s", offline.url).ok()
    offline("--ctx", "a", "whoami", env={**NO_ADDR, variable: offline.url}).fails(
        f"--ctx cannot be used while {variable} is set")
