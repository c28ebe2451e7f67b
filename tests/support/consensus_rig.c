#include "support/consensus_rig.h"

#include "base/memory.h"
#include "support/assert_same.h"

static uint64_t steady_us(struct host *host)
{
    return CONTAINER_OF(host, struct consensus_rig, host)->now_ms * 1000;
}

static uint64_t draw(struct host *host)
{
    return prng_next(&CONTAINER_OF(host, struct consensus_rig, host)->prng);
}

static void start(struct consensus_rig *rig, bool damaged)
{
    catalogue_init(&rig->catalogue);
    rig->consensus = consensus_new(&rig->host, &rig->catalogue, &rig->options);
    struct error error;
    if (!consensus_start(rig->consensus, buffer_slice(&rig->disk), damaged, &error))
        fail_msg("%s", error.text);
    assert_true(consensus_status(rig->consensus).is_alone);
}

static void stop(struct consensus_rig *rig)
{
    consensus_free(rig->consensus);
    catalogue_free(&rig->catalogue);
    buffer_free(&rig->write.records);
    rig->request_count = rig->taken_count = rig->stored_count = 0;
}

struct consensus_rig *consensus_rig_new(uint64_t snapshot_threshold, uint64_t trailing_entries)
{
    struct consensus_rig *rig = NEW(struct consensus_rig);
    rig->host = (struct host){.steady_us = steady_us, .wall_ms = host_steady_ms, .random = draw};
    rig->options = (struct consensus_options){"node-1", snapshot_threshold,
                                              RIG_SNAPSHOT_INTERVAL_MS, trailing_entries, false};
    catalogue_init(&rig->expected);
    start(rig, false);
    return rig;
}

void consensus_rig_free(struct consensus_rig *rig)
{
    stop(rig);
    catalogue_free(&rig->expected);
    buffer_free(&rig->disk);
    free(rig);
}

static void on_answer(struct proposal *proposal, enum meta_result result,
                      const struct topic_config *topic)
{
    struct rig_request *request = CONTAINER_OF(proposal, struct rig_request, proposal);
    assert_false(request->answered);
    request->answered = true;
    request->result = result;
    if (topic)
        request->topic = *topic;
}

const struct rig_request *consensus_rig_propose(struct consensus_rig *rig,
                                                struct meta_command command)
{
    assert_true(rig->request_count < RIG_REQUESTS_MAX);
    struct rig_request *request = &rig->requests[rig->request_count++];
    *request = (struct rig_request){.proposal.done = on_answer, .command = command};
    consensus_propose(rig->consensus, &command, &request->proposal);
    return request;
}

void consensus_rig_wait(struct consensus_rig *rig, uint64_t duration_ms)
{
    rig->now_ms += duration_ms;
    assert_true(consensus_poll(rig->consensus) > rig->now_ms);
}

bool consensus_rig_begin_write(struct consensus_rig *rig)
{
    if (rig->write.records.size == 0 && consensus_take_write(rig->consensus, &rig->write))
        rig->taken_count = rig->request_count;
    return rig->write.records.size > 0;
}

static void store_write(struct consensus_rig *rig, bool is_reported)
{
    if (rig->write.records.size == 0)
        return;
    if (rig->write.replaces_all) {
        rig->disk.size = 0;
        rig->replacements++;
    }
    buffer_put(&rig->disk, buffer_slice(&rig->write.records));
    if (is_reported)
        consensus_write_done(rig->consensus);
    buffer_free(&rig->write.records);

    while (rig->stored_count < rig->taken_count) {
        const struct rig_request *request = &rig->requests[rig->stored_count++];
        if (request->result == META_NO_LEADER || request->result == META_NO_SPACE)
            continue;
        const struct topic_config *topic;
        enum meta_result result = catalogue_apply(&rig->expected, &request->command, &topic);
        assert_int_equal(request->answered, is_reported);
        if (is_reported) {
            assert_int_equal(request->result, result);
            assert_same_topic(request->topic.id ? &request->topic : NULL, topic);
        }
    }
}

void consensus_rig_end_write(struct consensus_rig *rig)
{
    store_write(rig, true);
}

void consensus_rig_flush(struct consensus_rig *rig)
{
    while (consensus_rig_begin_write(rig))
        consensus_rig_end_write(rig);
}

void consensus_rig_restart(struct consensus_rig *rig, bool write_lands, bool damaged)
{
    if (write_lands)
        store_write(rig, false);
    stop(rig);
    start(rig, damaged);
}
