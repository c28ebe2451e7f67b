#include "cluster/joining.h"

#include "base/memory.h"

#define ROUND_MS 100
#define LEADERLESS_ROUND_MS 2000
#define ROUND_PATIENCE_MS 1000
/* After this, a majority founds the cluster without the rest. */
#define FOUNDING_PATIENCE_MS 3000
#define CHECK_IN_RETRY_MS 100

static void code_request(struct codec *codec, struct join_request *request)
{
    codec_flag(codec, &request->has_log);
    codec_bytes(codec, &request->url);
    codec_id(codec, &request->rival_log_id);
}

static void code_answer(struct codec *codec, struct join_answer *answer)
{
    answer->verdict = codec_below(codec, answer->verdict, JOIN_VERDICT_COUNT);
    codec_small(codec, &answer->number);
    codec_id(codec, &answer->cluster_id);
    codec_bytes(codec, &answer->text);
    codec_id(codec, &answer->rival_log_id);
}

static bool on_join(void *context, const struct rpc_request *request)
{
    struct cluster *cluster = context;
    struct codec codec = {.in = request->body};
    struct join_request fields = {0};
    code_request(&codec, &fields);
    if (codec.failed)
        return false;

    struct consensus_status status = consensus_status(cluster->consensus);
    const struct member *leader = members_get(cluster->catalogue, status.leader);
    struct join_answer answer = {.verdict =
                                     cluster->peers.self.cluster_id ? JOIN_WAIT : JOIN_UNFORMED};
    struct buffer text = {0};
    if (status.is_leader && cluster->has_checked_in) {
        answer = admission_judge(cluster, request->peer, &fields);
    } else if (leader) {
        buffer_printf(&text, "%.*s@%.*s", SLICE_PRINT(leader->name), SLICE_PRINT(leader->address));
        answer.text = buffer_slice(&text);
    }
    struct buffer bytes = {0};
    code_answer(&(struct codec){.out = &bytes}, &answer);
    rpc_answer(&cluster->peers, request->origin, buffer_slice(&bytes));
    buffer_free(&bytes);
    buffer_free(&text);
    return true;
}

void joining_note_removal(struct cluster *cluster)
{
    if (!cluster->is_removed)
        LOG(cluster->host->logger, WARN, "this node was removed from the cluster",
            LOG_TEXT("reason", "its id can join again only with an empty data directory"));
    cluster->is_removed = true;
}

static bool is_listed(const struct cluster *cluster, const char *name, size_t *index)
{
    for (*index = 0; *index < cluster->options.peer_count; ++*index) {
        struct slice rest = slice_of(cluster->options.peers[*index]);
        if (slice_is(slice_cut(&rest, '@'), name))
            return true;
    }
    return false;
}

static void note_refusal(struct cluster *cluster, const struct peer *peer, struct slice reason)
{
    struct error error;
    error_set(&error, "%.*s", SLICE_PRINT(reason));
    if (!cluster->joining.was_refused)
        LOG(cluster->host->logger, ERROR, "refused by a node", LOG_TEXT("addr", peer->address),
            LOG_TEXT("reason", error.text));
    cluster->joining.was_refused = true;
}

static void on_answer(struct canvass *round, const struct peer *peer, struct slice bytes)
{
    struct cluster *cluster = CONTAINER_OF(round, struct cluster, joining.round);
    struct codec codec = {.in = bytes};
    struct join_answer answer = {0};
    size_t index;
    code_answer(&codec, &answer);
    if (codec.failed)
        return;
    if (answer.rival_log_id)
        cluster->joining.rival_log_id = answer.rival_log_id;
    cluster->joining.saw_cluster |= answer.verdict != JOIN_UNFORMED;
    if (answer.verdict == JOIN_UNFORMED) {
        cluster->joining.unformed_count += is_listed(cluster, peer->name, &index);
    } else if (answer.verdict == JOIN_WAIT && answer.text.size) {
        struct slice name = slice_cut(&answer.text, '@');
        peers_want(&cluster->peers, name, answer.text, ADDRESS_RECORDED);
    } else if (answer.verdict == JOIN_REMOVED) {
        joining_note_removal(cluster);
    } else if (answer.verdict == JOIN_REFUSED) {
        note_refusal(cluster, peer, answer.text);
    } else if (answer.verdict == JOIN_ADMITTED && answer.number && !cluster_self(cluster)) {
        LOG(cluster->host->logger, INFO, "joined the cluster", LOG_TEXT("leader", peer->name));
        consensus_enter(cluster->consensus, answer.number, answer.cluster_id);
    }
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool is_founder(const struct cluster_options *options, struct slice name)
{
    for (size_t i = 0; i < options->founder_count; i++) {
        if (slice_is(name, options->founders[i]))
            return true;
    }
    return options->founder_count == 0;
}

static void found(struct cluster *cluster, const char *own_entry)
{
    const struct cluster_options *options = &cluster->options;
    const char **voters = memory_zeroed(options->peer_count, sizeof *voters);
    size_t count = 0;
    for (size_t i = 0; i < options->peer_count; i++) {
        struct slice rest = slice_of(options->peers[i]);
        if (is_founder(options, slice_cut(&rest, '@')))
            voters[count++] = options->peers[i];
    }
    qsort(voters, count, sizeof *voters, compare_texts);
    uint32_t number = 1;
    while (voters[number - 1] != own_entry)
        number++;
    LOG(cluster->host->logger, INFO, "founding the cluster", LOG_NUMBER("voters", count));
    consensus_found(cluster->consensus, voters, count, number);
    free(voters);
}

/* Only with a majority that knows of no cluster: a node that has lost its disk must never come back
 * as a voter who has forgotten its votes. */
static void on_round_over(struct canvass *round)
{
    struct cluster *cluster = CONTAINER_OF(round, struct cluster, joining.round);
    const struct cluster_options *options = &cluster->options;
    size_t blank = cluster->joining.unformed_count + 1;
    size_t index;
    bool has_waited = host_steady_ms(cluster->host) >= cluster->started_ms + FOUNDING_PATIENCE_MS;
    if (is_founder(options, slice_of(options->name)) && !cluster_self(cluster) &&
        !cluster->joining.saw_cluster && !cluster->peers.self.cluster_id &&
        cluster->peers.network && is_listed(cluster, options->name, &index) &&
        (blank == options->peer_count || (has_waited && blank > options->peer_count / 2)))
        found(cluster, options->peers[index]);
}

static void start_round(struct cluster *cluster, bool has_log)
{
    struct buffer body = {0};
    code_request(&(struct codec){.out = &body},
                 &(struct join_request){has_log, slice_of(cluster->options.url),
                                        cluster->joining.rival_log_id});
    cluster->joining.unformed_count = 0;
    ARRAY_EACH (peer, &cluster->peers.by_name.members)
        canvass_ask(&cluster->joining.round, *peer, WIRE_JOIN, buffer_slice(&body),
                    ROUND_PATIENCE_MS);
    buffer_free(&body);
}

static void note_check_in(struct cluster *cluster)
{
    cluster->has_checked_in = true;
    cluster->caught_up_ms = MIN(cluster->caught_up_ms, host_steady_ms(cluster->host));
}

/* Its own command in the log proves that the node has all that was committed before its start. */
static void on_checked_in(struct proposal *proposal, enum meta_result result,
                          UNUSED const struct topic_config *topic)
{
    struct cluster *cluster = CONTAINER_OF(proposal, struct cluster, joining.check_in);
    cluster->joining.is_checking_in = false;
    cluster->joining.check_in_ms = host_steady_ms(cluster->host) + CHECK_IN_RETRY_MS;
    if (result == META_OK)
        note_check_in(cluster);
    else if (result == META_CONFLICT)
        joining_note_removal(cluster);
}

static void check_in(struct cluster *cluster, bool is_alone)
{
    struct member self = {cluster_self(cluster),
                          cluster->peers.self.log_id,
                          cluster->peers.self.name,
                          cluster->peers.self.address,
                          .url = slice_of(cluster->options.url),
                          .rack = slice_of(cluster->options.rack ? cluster->options.rack : ""),
                          .version_max = WIRE_VERSION_MAX};
    const struct member *known = members_find(cluster->catalogue, self.name);
    if (is_alone && known && known->log_id == self.log_id &&
        slice_equal(known->address, self.address) && slice_equal(known->url, self.url) &&
        slice_equal(known->rack, self.rack) && known->version_max == self.version_max) {
        note_check_in(cluster);
        return;
    }
    cluster->joining.is_checking_in = true;
    consensus_propose(cluster->consensus,
                      &(struct meta_command){META_PUT_MEMBER, .mask = is_alone ? META_ADMITS : 0,
                                             .member = self,
                                             .cluster_id = host_random(cluster->host) | 1},
                      &cluster->joining.check_in);
}

void joining_start(struct cluster *cluster)
{
    cluster->joining =
        (struct joining){.round = {on_answer, on_round_over, 0}, .check_in.done = on_checked_in};
    cluster->peers.handlers[WIRE_JOIN] = (struct rpc_handler){on_join, cluster};
    if (consensus_status(cluster->consensus).is_alone)
        cluster->caught_up_ms = cluster->started_ms;
}

uint64_t joining_poll(struct cluster *cluster)
{
    struct joining *joining = &cluster->joining;
    struct consensus_status status = consensus_status(cluster->consensus);
    if (cluster->is_removed || (cluster->has_checked_in && status.leader))
        return NEVER;
    uint64_t now_ms = host_steady_ms(cluster->host);
    if (!cluster->has_checked_in && status.leader && !joining->is_checking_in &&
        now_ms >= joining->check_in_ms)
        check_in(cluster, status.is_alone);

    /* One that cannot check in, or hears from no leader, may have been removed or replaced. */
    uint64_t heard_ms = cluster->has_checked_in ? status.leader_heard_ms : cluster->started_ms;
    bool is_outside = !status.has_log || now_ms >= heard_ms + LEADERLESS_ROUND_MS;
    if (is_outside && joining->round.open_count == 0 && now_ms >= joining->round_ms) {
        joining->round_ms = now_ms + (status.has_log ? LEADERLESS_ROUND_MS : ROUND_MS);
        start_round(cluster, status.has_log);
    }
    return now_ms + ROUND_MS;
}
