/* admission.c: the leader lets a node in: first as a member, then as a server that does not vote.
 */
#include "cluster/controller.h"
#include "cluster/joining.h"

static uint32_t next_number(const struct cluster *cluster)
{
    const struct raft_configuration *servers = consensus_servers(cluster->consensus);
    uint32_t highest = 0;
    for (unsigned i = 0; i < servers->n; i++)
        highest = MAX(highest, (uint32_t)servers->servers[i].id);
    ARRAY_EACH (member, &cluster->catalogue->members)
        highest = MAX(highest, member->number);
    return highest + 1;
}

static struct join_answer readmit(struct cluster *cluster, const struct peer *peer,
                                  const struct member *member)
{
    if (member->is_removed)
        return (struct join_answer){.verdict = JOIN_REMOVED};
    if (consensus_server(cluster->consensus, member->number))
        return (struct join_answer){JOIN_ADMITTED, member->number,
                                    .cluster_id = cluster->catalogue->cluster_id};
    struct buffer address = {0};
    buffer_printf(&address, "%s@%s", peer->name, peer->address);
    consensus_set_role(cluster->consensus, member->number, buffer_text(&address), RAFT_STANDBY);
    buffer_free(&address);
    return (struct join_answer){.verdict = JOIN_WAIT};
}

struct join_answer admission_judge(struct cluster *cluster, const struct peer *peer,
                                   const struct join_request *request)
{
    struct slice name = slice_of(peer->name);
    const struct member *known = members_recall(cluster->catalogue, name);
    if (known && known->log_id == peer->log_id)
        return readmit(cluster, peer, known);

    const struct raft_server *server = known ? consensus_server(cluster->consensus, known->number)
                                             : controller_server_named(cluster, name);
    MEMBERS_EACH (member, cluster->catalogue) {
        if (member->log_id == peer->log_id)
            return (struct join_answer){
                JOIN_REFUSED, .text = SLICE("this data directory belongs to a member with another "
                                            "id; set cluster.node_id back to that")};
    }
    if (request->has_log)
        return (struct join_answer){.verdict = server && !known ? JOIN_WAIT : JOIN_REMOVED};
    if (!members_find(cluster->catalogue, name) && members_count(cluster->catalogue) == MEMBERS_MAX)
        return (struct join_answer){JOIN_REFUSED, .text = SLICE("the cluster is full")};
    /* The request of a process that has ended may come late, and must not oust its successor. */
    if (known && known->log_id != request->rival_log_id)
        return (struct join_answer){JOIN_WAIT, .rival_log_id = known->log_id};

    /* Raft counts on what a server has stored. One that has lost it goes, and comes back under
     * another number, so that its old disk counts for nothing should that turn up again. */
    uint32_t number = server ? (uint32_t)server->id : next_number(cluster);
    if (server && (known || consensus_matched(cluster->consensus, number)))
        consensus_set_role(cluster->consensus, number, NULL, ROLE_NONE);
    else
        controller_propose(cluster, &(struct meta_command){META_PUT_MEMBER, .mask = META_ADMITS,
                                                           .member = {number, peer->log_id, name,
                                                                      slice_of(peer->address),
                                                                      .url = request->url}});
    return (struct join_answer){.verdict = JOIN_WAIT};
}
