/* Defaults, variables, ranges and the rules between settings. */
#include <limits.h>
#include <unistd.h>

#include "cli/terminal/input.h"
#include "server/settings_cluster.h"
#include "server/settings_syntax.h"
#include "server/settings_table.h"
#include "support/unit.h"

#define ENVIRONMENT(...) ((char *[]){__VA_ARGS__, NULL})
#define OPEN "LEAT_SECURITY_ENABLED=false"
#define INSECURE "LEAT_SECURITY_ALLOW_INSECURE_CLUSTER=true"
#define SECRET "LEAT_CLUSTER_SECRET=hush"
#define JOIN "LEAT_CLUSTER_JOIN=h1:7943"
#define BOUND "LEAT_CLUSTER_ADDR=10.0.0.1:9"
#define SIXTY_FOUR "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define PEERS "LEAT_CLUSTER_PEERS=a@h1:7943, b@h2:7943,c@[::1]:7943"

static bool load(struct settings *settings, char **environment, struct error *error)
{
    settings_init(settings);
    return settings_read_environment(settings, environment, error) &&
           settings_finish(settings, error);
}

static struct settings accepted(char **environment)
{
    struct settings settings;
    struct error error;
    if (!load(&settings, environment, &error))
        fail_msg("refused: %s", error.text);
    return settings;
}

static void assert_refused(const char *words, char **environment)
{
    struct settings settings;
    struct error error;
    assert_false(load(&settings, environment, &error));
    settings_free(&settings);
    if (!strstr(error.text, words))
        fail_msg("\"%s\" lacks \"%s\"", error.text, words);
}

TEST(defaults)
{
    struct settings settings = accepted(ENVIRONMENT(OPEN));
    assert_string_equal(settings.http.addr, ":7942");
    assert_int_equal(settings.http.read_timeout_ms, 10000);
    assert_int_equal(settings.http.max_connections, 65536);
    assert_int_equal(settings.http.max_consume_in_flight_per_identity, 16384);
    assert_int_equal(settings.http.socket_threads, SETTINGS_AUTO);
    assert_string_equal(settings.http.metrics_addr, "");
    assert_true(strlen(settings.cluster.node_id) > 0);
    assert_int_equal(settings.cluster.raft_snapshot_interval_ms, 120000);
    assert_int_equal(settings.cluster.dead_after_ms, 30000);
    assert_int_equal(settings.cluster.move_bytes_per_second, 0);
    assert_string_equal(settings.storage.data_dir, "data");
    assert_int_equal(settings.storage.journal_io, SETTINGS_JOURNAL_AUTO);
    assert_int_equal(settings.topic.default_partitions, 3);
    assert_int_equal(settings.topic.default_max_acked_ahead_per_partition, 0);
    assert_int_equal(settings.log.level, LOG_LEVEL_INFO);
    assert_int_equal(settings.log.format, SETTINGS_LOG_JSON);
    assert_string_equal(settings.metrics.prefix, "leat");
    settings_free(&settings);
}

TEST(leat_wins_unless_it_is_empty)
{
    struct settings settings = accepted(ENVIRONMENT(
        OPEN, "NARAD_DATA_DIR=old", "LEAT_DATA_DIR=new=er", "LEAT_NODE_ID=", "NARAD_NODE_ID=n1",
        "LEAT_LOG_LEVEL=WARN", "NARAD_LOG_LEVEL=nonsense", "NARAD_NO_SUCH_THING=1", "LEAT_"));
    assert_string_equal(settings.storage.data_dir, "new=er");
    assert_string_equal(settings.cluster.node_id, "n1");
    assert_int_equal(settings.log.level, LOG_LEVEL_WARN);
    settings_free(&settings);
}

TEST(values_reach_their_fields)
{
    struct settings settings = accepted(
        ENVIRONMENT(OPEN, "LEAT_HTTP_ADDR=[::1]:0", "LEAT_HTTP_IDLE_TIMEOUT=1d",
                    "LEAT_HTTP_READ_TIMEOUT=1500us", "LEAT_HTTP_SOCKET_THREADS=64",
                    "LEAT_STORAGE_JOURNAL_IO=thread", "LEAT_TOPIC_DEFAULT_PARTITIONS= 1 ",
                    "LEAT_TOPIC_DEFAULT_RETENTION_AGE_MS=0", "LEAT_CLUSTER_INITIAL_MEMBERS=a, b,",
                    "LEAT_STORAGE_CODEC=only-read-from-the-file"));
    assert_int_equal(settings.http.idle_timeout_ms, 86400000);
    assert_int_equal(settings.http.read_timeout_ms, 2);
    assert_int_equal(settings.http.socket_threads, 64);
    assert_int_equal(settings.storage.journal_io, SETTINGS_JOURNAL_THREAD);
    assert_int_equal(settings.topic.default_partitions, 1);
    assert_int_equal(settings.topic.default_retention_age_ms, 0);
    assert_int_equal(settings.cluster.initial_members.count, 2);
    assert_string_equal(settings.cluster.initial_members.items[1], "b");
    settings_free(&settings);
}

TEST(a_bad_value_names_its_variable_and_key)
{
    static char *const cases[][2] = {
        {"NARAD_HTTP_ADDR=7942", "NARAD_HTTP_ADDR: http.addr is \"7942\"; want host:port"},
        {"LEAT_HTTP_ADDR=:65536", "http.addr"},
        {"LEAT_HTTP_ADDR=http://host:1", "http.addr"},
        {"LEAT_HTTP_ADDR=::1:80", "http.addr"},
        {"LEAT_HTTP_READ_TIMEOUT=10", "http.read_timeout is \"10\"; want a duration"},
        {"LEAT_HTTP_READ_TIMEOUT=0s", "want 1ms or more"},
        {"LEAT_HTTP_MAX_CONSUME_WAIT=-1s", "want 0ms or more"},
        {"LEAT_HTTP_MAX_HEADER_BYTES=4095", "from 4096"},
        {"LEAT_HTTP_MAX_CONNECTIONS=99999999999999999999", "http.max_connections"},
        {"LEAT_HTTP_SOCKET_THREADS=-1", "want auto, or a whole number from 0 to 64"},
        {"LEAT_HTTP_METRICS_UNAUTHENTICATED=maybe", "want true or false"},
        {"LEAT_NODE_ID=a/b", "cluster.node_id"},
        {"LEAT_NODE_ID=..", "cluster.node_id"},
        {"LEAT_NODE_ID=x" SIXTY_FOUR, "want 1 to 64 of"},
        {"LEAT_RACK=x" SIXTY_FOUR, "want at most 64 of"},
        {"LEAT_RACK=zone a", "cluster.rack"},
        {"LEAT_CLUSTER_JOIN=:7943", "that other nodes can dial"},
        {"LEAT_CLUSTER_ADVERTISE_ADDR=h1:0", "that other nodes can dial"},
        {"LEAT_CLUSTER_DEAD_AFTER=999ms", "want 1000ms or more"},
        {"LEAT_CLUSTER_MOVE_BYTES_PER_SECOND=-1", "from 0"},
        {"LEAT_CLUSTER_PEERS=h1:7943", "want id@host:port"},
        {"LEAT_CLUSTER_RAFT_SNAPSHOT_INTERVAL=4ms", "want 5ms or more"},
        {"LEAT_TOPIC_MAX_PARTITIONS=1025", "from 1 to 1024"},
        {"LEAT_TOPIC_DEFAULT_RETENTION_AGE_MS=3599999", "want 0, or a whole number from 3600000"},
        {"LEAT_LOG_LEVEL=loud", "want debug, info, warn or error"},
        {"LEAT_METRICS_PREFIX=9lives", "metrics.prefix"},
        {"LEAT_METRICS_PREFIX=a-b", "metrics.prefix"},
        {"LEAT_REMOTES_ALLOWED_PORTS=443,0", "a port from 1"},
        {"LEAT_REMOTES_ALLOWED_HOSTS=a.*", "*.suffix"},
        {"LEAT_REMOTES_ALLOW_ADDRESSES=10.0.0.0/33", "CIDR"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][1], ENVIRONMENT(OPEN, cases[i][0]));
}

TEST(settings_are_checked_against_each_other)
{
    static char *const cases[][2] = {
        {"LEAT_HTTP_ADDR=127.0.0.1:7943", "must differ from cluster.addr"},
        {"LEAT_HTTP_METRICS_ADDR=:7942", "must differ from http.addr"},
        {"LEAT_HTTP_WRITE_TIMEOUT=10s", "http.write_timeout (10000ms) must exceed"},
        {"LEAT_HTTP_SHUTDOWN_GRACE=9s", "http.shutdown_grace (9000ms) must be at least"},
        {"LEAT_TOPIC_MAX_PARTITIONS=2", "must not exceed topic.max_partitions"},
        {"LEAT_TOPIC_DEFAULT_VISIBILITY_TIMEOUT_MS=604800001", "topic.default_retention_age_ms"},
        {"LEAT_CLUSTER_TLS_CA_FILE=ca.pem", "all or none"},
        {"LEAT_REMOTES_ALLOWED_PORTS=8443", "remotes.allowed_ports is set, but remotes need"},
        {"LEAT_REMOTES_API_HOP_ENCRYPTED=true", "remotes.api_hop_encrypted is set"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][1], ENVIRONMENT(OPEN, cases[i][0]));

    struct settings settings = accepted(ENVIRONMENT(OPEN, "LEAT_REMOTES_ALLOWED_PORTS=443"));
    settings_free(&settings);
}

TEST(a_cluster_needs_the_secret_or_consent_to_go_without)
{
    assert_refused("cluster.peers is set, so with security on LEAT_CLUSTER_SECRET",
                   ENVIRONMENT(PEERS, "LEAT_NODE_ID=a", INSECURE));
    assert_refused("cluster.join is set, so with security on LEAT_CLUSTER_SECRET",
                   ENVIRONMENT(JOIN));
    assert_refused("allow_insecure_cluster", ENVIRONMENT(OPEN, PEERS, "LEAT_NODE_ID=a"));
    assert_refused("allow_insecure_cluster", ENVIRONMENT(OPEN, JOIN, SECRET));
}

TEST(peers_are_three_or_more_different_nodes)
{
    static char *const cases[][2] = {
        {"LEAT_CLUSTER_PEERS=a@h:1,b@h:2", "needs 3 to 128 nodes"},
        {"LEAT_CLUSTER_PEERS=a@h:1,b@h:2,a@h:3", "lists the id a twice"},
        {"LEAT_CLUSTER_PEERS=a@h:1,b@h:2,c@H:2", "lists the address H:2 twice"},
        {"LEAT_CLUSTER_PEERS=a@h:1,b@h:2,c@0.0.0.0:3", "that other nodes can dial"},
        {"LEAT_CLUSTER_PEERS=b@h:1,c@h:2,d@h:3", "cluster.advertise_addr"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][1], ENVIRONMENT(SECRET, "LEAT_NODE_ID=a", cases[i][0]));
    assert_refused("not both", ENVIRONMENT(SECRET, "LEAT_NODE_ID=a", PEERS, JOIN));
}

/* NULL stands for no cluster port. */
static void assert_advertises(const char *address, char **environment)
{
    struct settings settings = accepted(environment);
    assert_int_equal(settings_has_cluster_port(&settings), address != NULL);
    assert_string_equal(settings.cluster.advertise_addr, address ? address : "");
    settings_free(&settings);
}

TEST(a_lone_node_opens_a_cluster_port_only_if_it_is_ready_for_others)
{
    assert_advertises(NULL, ENVIRONMENT(BOUND));
    assert_advertises(NULL, ENVIRONMENT(BOUND, OPEN));
    assert_advertises(NULL, ENVIRONMENT(BOUND, INSECURE));
    assert_advertises("10.0.0.1:9", ENVIRONMENT(BOUND, OPEN, INSECURE));
    assert_advertises("10.0.0.1:9", ENVIRONMENT(BOUND, SECRET));
    assert_refused("http.metrics_addr (:9) must differ from cluster.addr",
                   ENVIRONMENT(BOUND, SECRET, "LEAT_HTTP_METRICS_ADDR=:9"));
}

TEST(the_advertised_address_is_the_most_specific_one_known)
{
    assert_advertises("nat:1", ENVIRONMENT(SECRET, BOUND, PEERS, "LEAT_NODE_ID=c",
                                           "LEAT_CLUSTER_ADVERTISE_ADDR=nat:1"));
    assert_advertises("[::1]:7943", ENVIRONMENT(SECRET, BOUND, PEERS, "LEAT_NODE_ID=c"));
    assert_advertises("10.0.0.1:9", ENVIRONMENT(SECRET, BOUND, JOIN));

    char host[HOST_NAME_MAX + 1] = "";
    assert_int_equal(gethostname(host, HOST_NAME_MAX), 0);
    struct buffer address = {0};
    buffer_printf(&address, "%s:9", host);
    assert_advertises(buffer_text(&address), ENVIRONMENT(SECRET, JOIN, "LEAT_CLUSTER_ADDR=[::]:9"));
    buffer_free(&address);
}

TEST(any_host_name_gives_a_node_id)
{
    static const char *const cases[][2] = {
        {"leat-0.example", "leat-0.example"},
        {"Ann's \"box\"", "Ann-s--box-"},
        {"", "localhost"},
        {"..", "localhost"},
        {SIXTY_FOUR "more", SIXTY_FOUR},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *id = settings_node_id_of_host(cases[i][0]);
        assert_string_equal(id, cases[i][1]);
        free(id);
    }
}

TEST(a_wait_of_zero_is_thirty_seconds_and_fits_the_write_timeout)
{
    struct settings settings = accepted(ENVIRONMENT(OPEN, "LEAT_HTTP_MAX_CONSUME_WAIT=0"));
    assert_int_equal(settings.http.max_consume_wait_ms, 30000);
    assert_true(settings.http.write_timeout_ms > 30000);
    settings_free(&settings);
}

TEST(addresses_collide_only_on_one_port_of_one_host)
{
    assert_true(settings_addresses_collide("0.0.0.0:1", "host:1"));
    assert_true(settings_addresses_collide("HOST:1", "host:1"));
    assert_false(settings_addresses_collide("127.0.0.1:1", "127.0.0.2:1"));
    assert_false(settings_addresses_collide(":0", ":0"));
    assert_false(settings_addresses_collide(":1", ":2"));
}

struct recorder {
    struct logger logger;
    struct buffer lines;
};

static void record(struct logger *logger, UNUSED enum log_level level, const char *message,
                   const struct log_field *fields)
{
    struct recorder *recorder = CONTAINER_OF(logger, struct recorder, logger);
    buffer_put_text(&recorder->lines, message);
    for (; fields->name; fields++)
        buffer_printf(&recorder->lines, " %s;", fields->text);
}

TEST(unused_settings_are_logged_by_name_only)
{
    struct settings settings =
        accepted(ENVIRONMENT(OPEN, "LEAT_HTTP_PPROF_ADDR=:6060", "NARAD_HTTP_PPROF_ADDR=:6061",
                             "NARAD_SECURITY_ALLOW_PLAINTEXT_RAFT=1", "LEAT_LOG_LEVEL=debug"));
    struct recorder recorder = {.logger.emit = record};
    settings_log_unused(&settings, &recorder.logger);
    assert_string_equal(buffer_text(&recorder.lines),
                        "setting has no effect http.pprof_addr;"
                        "setting has no effect security.allow_plaintext_raft;");
    buffer_free(&recorder.lines);
    settings_free(&settings);
}

TEST(the_manual_names_every_setting)
{
    struct buffer manual = {0};
    struct error error;
    assert_true(input_read_file("docs/settings.md", MIB, &manual, &error));
    SETTINGS_EACH (setting)
        if (!strstr(buffer_text(&manual),
                    setting->secret && setting->variable ? setting->variable : setting->key))
            fail_msg("docs/settings.md lacks %s", setting->key);
    buffer_free(&manual);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults),
        cmocka_unit_test(leat_wins_unless_it_is_empty),
        cmocka_unit_test(values_reach_their_fields),
        cmocka_unit_test(a_bad_value_names_its_variable_and_key),
        cmocka_unit_test(settings_are_checked_against_each_other),
        cmocka_unit_test(a_cluster_needs_the_secret_or_consent_to_go_without),
        cmocka_unit_test(peers_are_three_or_more_different_nodes),
        cmocka_unit_test(a_lone_node_opens_a_cluster_port_only_if_it_is_ready_for_others),
        cmocka_unit_test(the_advertised_address_is_the_most_specific_one_known),
        cmocka_unit_test(any_host_name_gives_a_node_id),
        cmocka_unit_test(a_wait_of_zero_is_thirty_seconds_and_fits_the_write_timeout),
        cmocka_unit_test(addresses_collide_only_on_one_port_of_one_host),
        cmocka_unit_test(unused_settings_are_logged_by_name_only),
        cmocka_unit_test(the_manual_names_every_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
