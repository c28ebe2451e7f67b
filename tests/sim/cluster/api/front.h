/* front.h: the real API, logins and remotes in front of a simulated node, with security on.
 * Requests are bytes for the real parser. Only the sockets are left out. */
#ifndef LEAT_TESTS_CLUSTER_API_FRONT_H
#define LEAT_TESTS_CLUSTER_API_FRONT_H
#include "net/https.h"
#include "sim/machine.h"

#define FRONT_ROOT_LOGIN "Basic YWRtaW46cm9vdC1wYXNzd29yZA==" /* admin:root-password */

/* Start with `done`, which may be NULL. */
struct web_request {
    /* Once, never inside front_send, and with a status of 0 if the node died first. */
    void (*done)(struct web_request *request);
    struct buffer bytes;

    bool has_ended;
    unsigned status;
    struct buffer answer;
    struct buffer header_lines;

    /* The front's own. */
    struct list link;
    struct front *front;
    struct http_call *call;
    struct connection *connection;
};

/* How a node's requests reach other clusters. */
struct way_out {
    struct https https;
    /* Ends all that are open, as unanswered. */
    void (*abort)(struct way_out *way_out);
};

/* `login` is an Authorization header's value, or empty. Each of `header_lines` ends with CRLF. */
void web_request_write(struct web_request *request, const char *method, struct slice target,
                       const char *login, struct slice header_lines, struct slice body);
bool web_request_says(struct web_request *request, const char *words);
void web_request_free(struct web_request *request);

/* For a machine that has just booted. `way_out` is NULL if it sends nothing. */
struct front *front_open(struct machine *machine, struct way_out *way_out);
/* These two take the place of the machine's own. */
void front_poll(struct front *front);
void front_kill(struct front *front);
/* As at a signal. */
void front_stop(struct front *front);
bool front_is_serving(const struct front *front);

/* On one of a few connections that are kept alive. Poll it afterwards. */
void front_send(struct front *front, struct web_request *request);
void front_hang_up(struct web_request *request);
#endif
