"""`server settings`."""

SETTINGS = {"settings": [
    {"name": "log.level", "value": "in\tfo", "source": "file", "applies": "live"},
    {"name": "port", "value": 0, "source": "flag", "applies": "restart", "pending": 7},
    {"name": "on", "value": True, "source": "default", "applies": "restart", "pending": False},
    {"name": "hosts", "value": ["a", "b"], "source": "file", "applies": "restart", "pending": []},
    {"name": "rack", "value": "", "source": "environment", "applies": "restart"}]}


def test_every_kind_of_value_is_shown(scripted):
    scripted.answers = [(200, SETTINGS)] * 2
    assert scripted.leat("server", "settings").ok().lines == [
        "NAME       VALUE      SOURCE       APPLIES  PENDING",
        "log.level  in\\tfo     file         live     -",
        "port       0          flag         restart  7",
        "on         true       default      restart  false",
        'hosts      ["a","b"]  file         restart  []',
        'rack       ""         environment  restart  -']
    assert scripted.leat("server", "settings", "--json").json() == SETTINGS
    assert scripted.calls() == [("GET", "/v1/settings", None)] * 2


def test_another_answer_is_an_error(scripted):
    scripted.answers = [(200, {})]
    assert scripted.leat("server", "settings").fails("no list of settings").stdout == b""


def test_a_real_server_s_settings_are_shown(leat):
    rows = [line.split() for line in leat("server", "settings").ok().lines]
    assert ["http.addr", "127.0.0.1:0", "flag", "restart", "-"] in rows
    assert ["log.level", "info", "default", "live", "-"] in rows
