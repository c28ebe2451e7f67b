/* consensus_servers.c: who takes part in Raft, and in which role. */
#include "base/invariant.h"
#include "cluster/consensus_parts.h"

const struct raft_configuration *consensus_servers(const struct consensus *consensus)
{
    return &consensus->raft.configuration;
}

const struct raft_server *consensus_server(const struct consensus *consensus, uint32_t number)
{
    const struct raft_configuration *servers = consensus_servers(consensus);
    for (unsigned i = 0; i < servers->n; i++) {
        if (servers->servers[i].id == number)
            return &servers->servers[i];
    }
    return NULL;
}

/* A change of members is safe only once the leader has committed an entry of its own. */
static bool may_change(const struct consensus *consensus)
{
    struct consensus_status status = consensus_status(consensus);
    return status.is_leader && !status.is_reconfiguring &&
           (status.is_alone || consensus->applied_term == status.term);
}

static bool submit(struct consensus *consensus, const struct raft_configuration *servers)
{
    struct raft_buffer encoded;
    INVARIANT(raft_configuration_encode(servers, &encoded) == 0);
    bool is_submitted =
        consensus_submit(consensus, RAFT_CHANGE, (struct slice){encoded.base, encoded.len});
    raft_free(encoded.base);
    return is_submitted;
}

/* Gives both that role. If `one` is missing, it is added at `address`. */
static bool submit_roles(struct consensus *consensus, uint32_t one, uint32_t other, int role,
                         const char *address)
{
    const struct raft_configuration *old = consensus_servers(consensus);
    struct raft_configuration servers;
    raft_configuration_init(&servers);
    int fault = 0;
    for (const struct raft_server *server = old->servers; server < old->servers + old->n;
         server++) {
        int new_role = server->id == one || server->id == other ? role : server->role;
        if (new_role != ROLE_NONE)
            fault |= raft_configuration_add(&servers, server->id, server->address, new_role);
    }
    if (role != ROLE_NONE && !consensus_server(consensus, one))
        fault |= raft_configuration_add(&servers, one, address, role);

    bool is_submitted = !fault && submit(consensus, &servers);
    raft_configuration_close(&servers);
    return is_submitted;
}

bool consensus_set_role(struct consensus *consensus, uint32_t number, const char *address, int role)
{
    return may_change(consensus) && submit_roles(consensus, number, number, role, address);
}

/* The two new voters are a majority without the old one. That is safe because they hear of it only
 * once that has stored it, and so can never again decide alone. */
bool consensus_share_vote(struct consensus *consensus, uint32_t second, uint32_t third)
{
    INVARIANT(consensus_status(consensus).voters == 1);
    if (!may_change(consensus))
        return false;

    uint64_t earlier_write = consensus->vote_write;
    consensus->vote_write = consensus->writes_taken + 1;
    bool is_submitted = submit_roles(consensus, second, third, RAFT_VOTER, NULL);
    if (!is_submitted)
        consensus->vote_write = earlier_write;
    return is_submitted;
}

uint64_t consensus_matched(const struct consensus *consensus, uint32_t number)
{
    raft_index index = 0;
    return raft_match_index(&consensus->raft, number, &index) == 0 ? index : 0;
}

bool consensus_is_level(const struct consensus *consensus, uint32_t number)
{
    return consensus_matched(consensus, number) >= consensus->applied;
}

void consensus_hand_over(struct consensus *consensus, uint32_t number)
{
    /* A transfer refuses new entries, and fails for ever if the successor has a stale tail, which
     * only an entry of this term removes. */
    if (consensus_status(consensus).is_leader && consensus->applied_term == consensus->log.term)
        consensus_step(consensus,
                       &(struct raft_event){.type = RAFT_TRANSFER, .transfer.server_id = number});
}
