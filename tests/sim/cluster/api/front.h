/* front.h: the real HTTP server, API, logins and remotes in front of a simulated node, with
 * security on. Its sockets and its event loop are simulated. */
#ifndef LEAT_TESTS_CLUSTER_API_FRONT_H
#define LEAT_TESTS_CLUSTER_API_FRONT_H
#include "net/https.h"
#include "sim/cluster/api/web_request.h"
#include "sim/cluster/world.h"

#define FRONT_ROOT_LOGIN "Basic YWRtaW46cm9vdC1wYXNzd29yZA==" /* admin:root-password */

/* How a node's requests reach other clusters. */
struct way_out {
    struct https https;
    /* Ends all that are open, as unanswered. */
    void (*abort)(struct way_out *way_out);
};

/* For a machine that has just booted. The world says whether it has TLS and takes JWTs. `way_out`
 * is NULL if it sends nothing. */
struct front *front_open(const struct world *world, struct machine *machine,
                         struct way_out *way_out);
/* These two take the place of the machine's own. */
void front_poll(struct front *front);
void front_kill(struct front *front);
/* These two are as at a signal. */
void front_stop(struct front *front);
void front_reload(struct front *front);
bool front_is_serving(const struct front *front);
/* Also of clients that are gone. */
bool front_has_requests(const struct front *front);
/* It can accept no connection for that long. */
void front_lack_descriptors(struct front *front, uint64_t ms);

/* Poll it afterwards. */
void front_send(struct front *front, struct web_request *request);
#endif
