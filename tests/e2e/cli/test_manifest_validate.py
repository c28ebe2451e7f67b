"""`leat validate`, which needs no server."""

import json
import re

import pytest

STEP = """
[topics.a]
[topics.b]
[steps.s]
from = "a"
dispatch.mode = "clone"
ports.p.to = "b"
"""

# After a line with faults stand words of each: `problem => fix`, with a bar between faults.
FAULTY = """
[topics.events]
partitons = 6                   #! unknown key => did you mean "partitions"?
retention = "2h"
groups = ["billing"]            #! must be a table => give each group a header
subjects = ["o.*.0", "a b"]     #! subjects[1]: token 1 holds a space => orders.*.eu
[topics.Events]                 #! letter case from "events" => rename
[topics.late]
parent = "events"
fanout_delay = "90m"            #! beyond what the retention of "events" => "2h30m" or more
subjects = ["o.x.*"]            #! overlaps "o.*.0" of the topic "events" => narrow
[topics.later]
parent = "late"                 #! role conflict => chain them with a step
retention_ms = "1h"             #! must be a whole number => under the key retention
[topics.orders.eu]              #! unknown key => "orders.eu"
[topics."a b"]                  #! name may hold only => choose a name
[topics.alerts]
retention = "10m"               #! at least 3600000 => "forever"
visibility_timeout = "1.5ms"    #! whole milliseconds => visibility_timeout_ms
fanout_delay = "1s"             #! only a child => add parent
[topics.copy]
parent = "events"
replicas = 2
min_in_sync = 3                 #! above replicas, 2 => raise replicas
acks = 1                        #! none, leader, majority or all => in quotes
[topics.wide]
replicas = 6                    #! at most 5 => in range
acks = "ALL"                    #! none, leader, majority or all => lower case

[steps.split]
from = "events"
mode = "clone"                  #! unknown key => [steps.NAME.dispatch]
[steps.split.dispatch]
mode = "clone"
ports = ["all", "gone", "all"]  #! "gone" is not connected => [steps.split.ports.gone] | twice =>
[steps.split.ports.all]
to = "late"                     #! a delay child => give the port a delay
delay = "1d"                    #! a delay of 1d => "1d1h"
[steps.split.ports.extra]       #! does not list this port => add "extra"
to = "alrts"                    #! "alrts" is not declared => did you mean "alerts"?
delay = "3h"                    #! a delay of 3h => "4h"
when = { all = [
  { field = "x", op = "=", value = 1 },           #! when.all[0].op: unknown value => "=="
  { field = "x", op = "<", value = 2020-01-01 },  #! no dates => double quotes
] }

[steps.sort]
from = "alerts"
dispatch = { mode = "conditional", field = "x" }  #! "fallback" is required => name the port
ports.x = { to = "events", match = [1, { json = "1,2" }] }  #! one JSON scalar => json = "null"
ports.y = { match = [1.0] }     #! "to" is required => connect | matches this value too => one port
ports.z = "events"              #! must be a table =>
validate = { schema = {} }      #! "invalid" is required => name the port

[steps.back]
from = "copy"
start = "first"                 #! unknown value => "earliest"
dispatch.mode = "round-robin"
ports.p.to = "alerts"           #! cycle: alerts -> events -> copy -> alerts => the child "copy"
ports.p.when = {}               #! only a clone route => only copy

[mappings]
"o.*" = "o.$1.{{partition(2,1)}}"  #! no topic claims o.*.1 => subjects
"p/~.*" = "p.$2"                #! "$2", names a wildcard that the source lacks => it has 1
a.b = "c"                       #! must be a string => quote a source
"""

SCHEMAS = """
[topics.a]
schema = '{"type": }'           #! line 1, column 10 of the string => as a table
max_message_bytes = 16777217    #! at most 16777216 => in range
[topics.b.schema]               #! type => would refuse
type = "thing"
[topics.c]
parent = "a"
schema = true                   #! takes its parent's schema => move it to "a"
[topics.d]
schema.const = 2020-01-01       #! no dates => double quotes
[steps.s]
from = "a"
dispatch.mode = "clone"
dispatch.validate = {}          #! unknown key => [steps.NAME]
validate.schema = false         #! validate.schema: => would refuse
validate.invalid = "bda"        #! no port has this name => bad
ports = { good = { to = "b" }, bad = { to = "d" } }
"""

UNREADABLE = """
[topics.a]
retention = 7d                  #! not valid TOML => double quotes
partitions = -1                 #! negative =>
[topics.b]
partitions: 3                   #! not valid TOML => key = value
parent = "nowhere"              #! not declared =>
[steps.s]
from = "a"
dispatch = { mode = "clone",    #! not valid TOML => on one line
             ports = ["p"] }
ports.p.to = "b"
ports.p.to = "a"                #! not valid TOML => given twice
[steps.t]                       #! "from" is required =>
dispatch.mode = "clone"
ports.p.to = "b"
"""


def validate(offline, text, *flags):
    (offline.folder / "m.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return offline("validate", "m.toml", *flags)


def report_of(offline, text):
    return json.loads(validate(offline, text, "--json").stdout)


def assert_faults_as_marked(offline, text, encode=str.encode):
    expected = [(number, *map(str.strip, mark.split("=>")))
                for number, line in enumerate(text.split("\n"), 1) if "#!" in line
                for mark in line.split("#!")[1].split("|")]
    faults = report_of(offline, encode(re.sub(r" *#!.*", "", text)))["faults"]
    assert [fault["line"] for fault in faults] == [number for number, *_ in expected], faults
    for fault, (_, problem, fix) in zip(faults, expected):
        assert problem in fault["problem"] and fix in fault["fix"] and fault["fix"], fault


def as_windows_saves(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize("encode", [str.encode, as_windows_saves])
@pytest.mark.parametrize("text", [FAULTY, SCHEMAS, UNREADABLE],
                         ids=["faulty", "schemas", "unreadable"])
def test_every_fault_is_reported_in_line_order(offline, text, encode):
    assert_faults_as_marked(offline, text, encode)


@pytest.mark.parametrize("text", [
    '[topics.a\n[topics.b]\nparent = "a"',
    '[topics.b]\nparent = "a"\nsubjects = ["x"\n[topics.a]\n',
    STEP + '[steps.s.ports.q]\nto = "b',
    '[topics.a]\nretention = 90d\n[topics.b]\nparent = "a"\nfanout_delay = "30d"',
    '[topics.a]\nsubjects = [o.0]\n[mappings]\n"o" = "o.{{partition(1)}}"',
])
def test_a_line_that_cannot_be_read_causes_no_other_fault(offline, text):
    [fault] = report_of(offline, text)["faults"]
    assert "not valid TOML" in fault["problem"]
    validate(offline, text).fails("may hide more")


def test_a_fault_names_file_and_line_and_is_safe_for_a_terminal(offline):
    result = validate(offline, '\n[topics.a]\nretention = "1h"\n"\\u001b[2J" = 1')
    assert result.fails("m.toml has 1 fault(s)").stdout == b""
    first, second, _ = result.stderr.splitlines()
    assert first == 'm.toml:4:1: error: topics.a."\\u001b[2J": unknown key'
    assert second.startswith("    fix: ")


def test_a_filter_upstream_of_a_clone_is_only_a_warning(offline):
    filtered = STEP + 'ports.p.when = { field = "x", op = "exists" }\n'
    assert validate(offline, filtered).ok().stderr == ""
    result = validate(offline, filtered + """
        [topics.c]
        parent = "b"
        [topics.d]
        [steps.again]
        from = "c"
        dispatch.mode = "clone"
        ports.p.to = "d"
    """).ok()
    assert re.match(r'm.toml:8:\d+: warning: .*upstream of the clone step "again"', result.stderr)
    assert result.lines == ["m.toml is valid: 4 topic(s), 2 step(s), 0 mapping(s)"]


def children(count):
    return "[topics.p]\n" + "".join(f'[topics.c{n}]\nparent = "p"\n' for n in range(count))


@pytest.mark.parametrize("text, words", [
    (STEP.encode("utf-16"), "UTF-16"),
    (STEP.encode("utf-16-be"), "UTF-16"),
    (b"\n\n# caf\xe9", "m.toml:3:1: error: this line is not UTF-8"),
    ("# old\r[topics.a]\r", "end each line with LF or CRLF"),
    ("[topics.a]\npartitions\u00a0= 1", "a plain space"),
    ("a = " + "[" * 100_000, "more than 100 deep"),
    ("a = " + "{a=" * 100_000, "more than 100 deep"),
    ("[" + "a." * 1_000_000 + "a]", "more than 100 deep"),
    ("a." * 1_000_000 + "a = 1", "more than 100 deep"),
    ("a = [" + "1," * 1_000_001 + "]", "more than 1000000 values"),
    ("".join(f"a{n}.b.c.d.e.f = 1\n" for n in range(51_000)), "more than 250000 dots"),
    (" " * (16 * 2**20 + 1), "too large"),
    (children(109), "109 children; the most is 108"),
    (STEP + "".join(f'ports.p{n}.to = "b"\n' for n in range(64)), "at most 64 ports"),
    (STEP + "ports.p.when = " + "{not=" * 20 + "{}" + "}" * 20, "16"),
    (STEP + 'ports.p.delay = "7d"', "(7d by default)"),
], ids=range(16))
def test_an_odd_encoding_or_a_passed_limit_is_refused_by_name(offline, text, words):
    assert words in validate(offline, text).fails("m.toml").stderr


def test_a_long_chain_is_valid_until_it_is_closed(offline):
    def chain(steps):
        return "".join(f"[topics.t{n}]\n" for n in range(10_000)) + "".join(
            f'[steps.s{n}]\nfrom = "t{n}"\n[steps.s{n}.dispatch]\nmode = "clone"\n'
            f'[steps.s{n}.ports.p]\nto = "t{(n + 1) % 10_000}"\n' for n in range(steps))
    assert report_of(offline, chain(9_999)) == {"valid": True, "faults": [], "warnings": []}
    [fault] = report_of(offline, chain(10_000))["faults"]
    assert "cycle: t0 -> t1 -> " in fault["problem"] and "(9984 more) -> t0" in fault["problem"]


def test_stdin_and_a_missing_file(offline):
    assert offline("validate", "-", stdin=b"").ok().lines[0].startswith("stdin is valid")
    offline("validate", "nothing.toml").fails("cannot open nothing.toml")
