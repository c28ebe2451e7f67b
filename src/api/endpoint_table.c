/* endpoint_table.c: every route of the API, with who may use it. */
#include "api/handlers.h"

#define TOPIC TOPIC_PREFIX "{topic}"
#define CHILDREN TOPIC_PREFIX "{parent}/children"
#define GROUP TOPIC "/groups/{group}"
#define ROUTE "/v1/routes/{name}"
#define NAMESPACE "/v1/namespaces/{ns}"
#define MEMBER "/v1/cluster/members/{id}"
#define MOVES "/v1/cluster/moves"
#define USER "/v1/users/{username}"

#define API ENDPOINT_ON_API_PORT
#define MESSAGE (API | ENDPOINT_TAKES_MESSAGE)
#define BATCH (API | ENDPOINT_TAKES_BATCH)
#define SMALL (API | ENDPOINT_LARGE_IS_INVALID)
#define STUB (API | ENDPOINT_TAKES_STUB)
#define REMOTE "/v1/remotes/{name}"
#define FAR (API | ENDPOINT_ABOUT_REMOTES)
#define RESTORING (API | ENDPOINT_RESTORES)
#define PLACE "topic", "partition"
#define METRICS (ENDPOINT_ON_METRICS_PORT | ENDPOINT_IGNORES_QUERY)
#define PROBE (API | METRICS | ENDPOINT_PROBE)
#define CONSOLE (API | ENDPOINT_IGNORES_QUERY | ENDPOINT_PROBE)

#define PRODUCING "receipt", "acks", "timeout"
#define SCHEDULING "delay", "deliver_at"

/* GCC only warns of a handler where the access rule belongs. */
#pragma GCC diagnostic error "-Wint-conversion"

/* The busiest come first. Those of one path are in the order that Allow lists them in. */
/* clang-format off */
const struct endpoint endpoints[] = {
    {"POST", TOPIC "/produce", ACCESS_PRODUCE, handle_produce, MESSAGE, NULL,
     {"key", "partition", PRODUCING, SCHEDULING}},
    {"GET", TOPIC "/consume", ACCESS_CONSUME, handle_consume, API, NULL,
     {"wait", "partition", "max", "offset", "group", "visibility", "ack"}},
    {"POST", TOPIC "/ack", ACCESS_CONSUME, handle_ack, API, NULL,
     {"receipt_handle", "extend", "group", "visibility", "delay", "reason", "dead", "sync"}},
    {"POST", TOPIC "/produce/batch", ACCESS_PRODUCE, handle_produce_batch, BATCH, NULL,
     {PRODUCING}},
    {"POST", "/v1/publish/" SUBJECT_NAME, ACCESS_PUBLISH, handle_publish, MESSAGE, NULL,
     {"key", PRODUCING, SCHEDULING}},
    {"POST", "/v1/publish", ACCESS_PUBLISH, handle_produce_batch, BATCH, NULL, {PRODUCING}},

    {"DELETE", TOPIC, ACCESS_DELETE, handle_delete_topic, STUB, "topic.delete", {"force"}},
    {"GET", TOPIC, ACCESS_DESCRIBE, handle_get_topic, STUB, NULL, {"partition", "view"}},
    {"PATCH", TOPIC, ACCESS_ALTER, handle_update_topic, API, "topic.update", {NULL}},
    {"GET", TOPIC "/schema", ACCESS_DESCRIBE, handle_get_schemas, STUB, NULL, {NULL}},
    {"GET", "/v1/topics", ACCESS_USER, handle_list_topics, API, NULL, {"limit", "page_token"}},
    {"POST", "/v1/topics", ACCESS_CREATE, handle_create_topic, API, "topic.create", {NULL}},
    {"DELETE", TOPIC "/keys/{key}", ACCESS_PRODUCE, handle_delete_key, API, NULL, {PRODUCING}},
    {"POST", TOPIC "/erase", ACCESS_DELETE, handle_erase, API, "topic.erase", {NULL}},
    {"GET", CHILDREN, ACCESS_DESCRIBE, handle_list_children, STUB, NULL, {"partitions"}},
    {"POST", CHILDREN, ACCESS_ALTER, handle_attach, SMALL, "topic.attach", {NULL}},
    {"DELETE", CHILDREN "/{child}", ACCESS_DETACH, handle_detach, API, "topic.detach", {"force"}},

    {"POST", CHILDREN "/{child}/pause", ACCESS_ADMIN, handle_pause_remote_child, FAR,
     "remote_child.pause", {NULL}},
    {"POST", CHILDREN "/{child}/resume", ACCESS_ADMIN, handle_resume_remote_child, FAR,
     "remote_child.resume", {NULL}},
    {"POST", CHILDREN "/{child}/skip", ACCESS_ADMIN, handle_skip_remote_child, FAR,
     "remote_child.skip", {NULL}},

    {"GET", "/v1/remotes", ACCESS_ADMIN, handle_list_remotes, FAR, "remote.list", {"nodes"}},
    {"POST", "/v1/remotes", ACCESS_ADMIN, handle_create_remote, FAR, "remote.create", {NULL}},
    {"DELETE", REMOTE, ACCESS_ADMIN, handle_delete_remote, FAR, "remote.delete", {"force"}},
    {"GET", REMOTE, ACCESS_ADMIN, handle_get_remote, FAR, "remote.get", {"nodes"}},
    {"PATCH", REMOTE, ACCESS_ADMIN, handle_update_remote, FAR, "remote.update", {NULL}},
    {"POST", REMOTE "/test", ACCESS_ADMIN, handle_test_remote, FAR, "remote.test", {NULL}},
    {"POST", "/v1/cluster/reencrypt-remotes", ACCESS_ADMIN, handle_reencrypt_remotes, FAR,
     "remote.reencrypt", {NULL}},

    {"GET", TOPIC "/groups", ACCESS_DESCRIBE, handle_list_groups, API, NULL, {NULL}},
    {"DELETE", GROUP, ACCESS_ALTER, handle_delete_group, API, "group.delete", {NULL}},
    {"GET", GROUP, ACCESS_DESCRIBE, handle_get_group, API, NULL, {NULL}},
    {"PUT", GROUP, ACCESS_ALTER, handle_put_group, API, "group.put", {NULL}},
    {"POST", TOPIC "/pause", ACCESS_ALTER, handle_pause_group, API, "group.pause", {"group"}},
    {"POST", TOPIC "/resume", ACCESS_ALTER, handle_resume_group, API, "group.resume", {"group"}},
    {"POST", TOPIC "/seek", ACCESS_SEEK, handle_seek, API, "group.seek", {"group"}},
    {"GET", TOPIC "/lag", ACCESS_CONSUME, handle_lag, API, NULL, {"group"}},
    {"GET", TOPIC "/messages", ACCESS_CONSUME, handle_list_messages, API, NULL,
     {"group", "state", "partition", "key", "limit", "page_token"}},
    {"POST", TOPIC "/messages/{partition}/{offset}", ACCESS_SEEK, handle_mend, API, "message.mend",
     {"group"}},
    {"POST", TOPIC "/redrive", ACCESS_CONSUME, handle_redrive, API, "topic.redrive", {"group"}},

    {"GET", "/v1/routes", ACCESS_USER, handle_list_routes, API, NULL, {"limit", "page_token"}},
    {"DELETE", ROUTE, ACCESS_CHANGE_ROUTE, handle_delete_route, API, "route.delete", {NULL}},
    {"GET", ROUTE, ACCESS_READ_ROUTE, handle_get_route, API, NULL, {NULL}},
    {"PUT", ROUTE, ACCESS_CHANGE_ROUTE, handle_put_route, API, "route.put",
     {"dry_run", "base"}},
    {"POST", ROUTE "/pause", ACCESS_CHANGE_ROUTE, handle_pause_route, API, "route.pause", {NULL}},
    {"POST", ROUTE "/resume", ACCESS_CHANGE_ROUTE, handle_resume_route, API, "route.resume",
     {NULL}},
    {"POST", ROUTE "/skip", ACCESS_CHANGE_ROUTE, handle_skip_route, API, "route.skip", {NULL}},
    {"GET", "/v1/mappings", ACCESS_USER, handle_get_mappings, API, NULL, {NULL}},
    {"PUT", "/v1/mappings", ACCESS_ADMIN, handle_put_mappings, API, "mappings.put",
     {"force", "dry_run"}},
    {"POST", "/v1/manifest/plan", ACCESS_USER, handle_plan_manifest, API, NULL, {NULL}},

    {"GET", "/v1/namespaces", ACCESS_USER, handle_list_namespaces, API, NULL,
     {"limit", "page_token"}},
    {"DELETE", NAMESPACE, ACCESS_ADMIN, handle_delete_namespace, API, "namespace.delete", {NULL}},
    {"GET", NAMESPACE, ACCESS_NAMESPACE, handle_get_namespace, API, NULL, {"fresh"}},
    {"PUT", NAMESPACE, ACCESS_ADMIN, handle_put_namespace, API, "namespace.put", {NULL}},

    {"GET", "/v1/whoami", ACCESS_USER, handle_whoami, API, NULL, {NULL}},
    {"GET", "/v1/users", ACCESS_ADMIN, handle_list_users, API, NULL, {NULL}},
    {"POST", "/v1/users", ACCESS_ADMIN, handle_create_user, SMALL, "user.create", {NULL}},
    {"DELETE", USER, ACCESS_ADMIN, handle_delete_user, SMALL, "user.delete", {NULL}},
    {"GET", USER, ACCESS_ADMIN, handle_get_user, API, NULL, {"fresh"}},
    {"PUT", USER "/grants", ACCESS_ADMIN, handle_put_grants, SMALL, "user.grants", {NULL}},
    {"PUT", USER "/password", ACCESS_PASSWORD, handle_put_password, SMALL, "user.password", {NULL}},
    {"GET", USER "/quota", ACCESS_SELF, handle_get_quota, API, NULL, {"fresh"}},
    {"PUT", USER "/quota", ACCESS_ADMIN, handle_put_quota, SMALL, "user.quota", {NULL}},
    {"GET", USER "/tokens", ACCESS_SELF, handle_list_tokens, API, NULL, {NULL}},
    {"POST", USER "/tokens", ACCESS_SELF, handle_create_token, SMALL, "token.create", {NULL}},
    {"DELETE", USER "/tokens/{id}", ACCESS_SELF, handle_revoke_token, API, "token.revoke", {NULL}},

    {"GET", "/v1/overview", ACCESS_USER, handle_overview, API, NULL, {"limit", "search", "topic"}},
    {"GET", "/v1/cluster/nodes", ACCESS_USER, handle_list_nodes, API, NULL, {NULL}},
    {"GET", "/v1/cluster/members", ACCESS_ADMIN, handle_list_members, API, NULL,
     {"detail", "fresh"}},
    {"DELETE", MEMBER "/decommission", ACCESS_ADMIN, handle_cancel_decommission, API,
     "cluster.decommission.cancel", {"dry_run"}},
    {"POST", MEMBER "/decommission", ACCESS_ADMIN, handle_decommission, API,
     "cluster.decommission", {"dry_run"}},
    {"POST", MEMBER "/forget", ACCESS_ADMIN, handle_forget, API, "cluster.forget", {NULL}},
    {"GET", MOVES, ACCESS_ADMIN, handle_list_moves, API, NULL, {"detail"}},
    {"POST", MOVES, ACCESS_ADMIN, handle_start_move, API, "cluster.move", {NULL}},
    {"POST", MOVES "/{topic}/{partition}/abort", ACCESS_ADMIN, handle_abort_move, API,
     "cluster.move.abort", {"target"}},
    {"GET", "/v1/cluster/health", ACCESS_ADMIN, handle_cluster_health, API, NULL, {NULL}},
    {"POST", "/v1/cluster/partitions/{topic}/{partition}/promote", ACCESS_ADMIN, handle_promote,
     API, "cluster.promote", {NULL}},
    {"GET", "/v1/cluster/version", ACCESS_ADMIN, handle_get_version, API, NULL, {NULL}},
    {"POST", "/v1/cluster/version", ACCESS_ADMIN, handle_set_version, API, "cluster.version",
     {NULL}},

    {"GET", "/ui", ACCESS_ANYONE, handle_console_redirect, CONSOLE, NULL, {NULL}},
    {"GET", "/ui/", ACCESS_ANYONE, handle_console_page, CONSOLE, NULL, {NULL}},
    {"GET", "/ui/{file}", ACCESS_ANYONE, handle_console_file, CONSOLE, NULL, {NULL}},

    {"GET", "/v1/backup/metadata", ACCESS_ADMIN, handle_backup_metadata, API, "backup.read",
     {NULL}},
    {"GET", "/v1/backup/positions", ACCESS_ADMIN, handle_backup_positions, API, NULL, {PLACE}},
    {"GET", "/v1/backup/records", ACCESS_ADMIN, handle_backup_records, API, NULL,
     {PLACE, "offset"}},
    {"POST", "/v1/restore/begin", ACCESS_ADMIN, handle_restore_begin, RESTORING, "restore.begin",
     {"backup", "master"}},
    {"POST", "/v1/restore/metadata", ACCESS_ADMIN, handle_restore_metadata, RESTORING, NULL,
     {"backup", "step"}},
    {"POST", "/v1/restore/records", ACCESS_ADMIN, handle_restore_records, RESTORING, NULL,
     {"backup", PLACE}},
    {"POST", "/v1/restore/state", ACCESS_ADMIN, handle_restore_state, RESTORING, NULL,
     {"backup", PLACE, "offset", "end"}},
    {"POST", "/v1/restore/end", ACCESS_ADMIN, handle_restore_end, RESTORING, "restore.end",
     {"backup"}},

    {"GET", "/v1/settings", ACCESS_ADMIN, handle_get_settings, API, NULL, {NULL}},
    {"GET", "/v1/openapi.json", ACCESS_ANYONE, handle_openapi, API, NULL, {NULL}},
    {"GET", "/healthz", ACCESS_ANYONE, handle_health, PROBE, NULL, {NULL}},
    {"GET", "/readyz", ACCESS_ANYONE, handle_readiness, PROBE, NULL, {NULL}},
    {"GET", "/metrics", ACCESS_METRICS, handle_metrics, METRICS, NULL, {NULL}},
    {0},
};
/* clang-format on */
