#include "cli/commands/backup/transfer.h"

#include "base/duration.h"
#include "model/topic_config.h"

#define PATIENCE_NS (60 * NS_PER_S)

void transfer_prepare(struct transfer_run *run, const char *method, const char *path)
{
    call_prepare_path(&run->call, method, path);
    run->call.is_repeatable = true;
}

void transfer_add_id(struct transfer_run *run, const char *name, uint64_t id)
{
    call_add_query(&run->call, name, slice_of(topic_id_format(id).digits));
}

void transfer_add_partition(struct transfer_run *run, struct partition_id id)
{
    transfer_add_id(run, "topic", id.topic_id);
    call_add_number(&run->call, "partition", id.index);
}

int64_t transfer_now_ns(const struct transfer_run *run)
{
    return run->line->now_ns(run->line);
}

bool transfer_sleep(const struct transfer_run *run, int64_t ms)
{
    return run->line->sleep_until(run->line, transfer_now_ns(run) + ms * NS_PER_MS);
}

bool transfer_send(struct transfer_run *run, struct error *error)
{
    struct line *line = run->line;
    int64_t until_ns = transfer_now_ns(run) + PATIENCE_NS;
    for (int64_t pause_ms = 0; !line->send(line, &run->call, error);) {
        run->has_reached |= run->call.status != CALL_NO_ANSWER;
        /* A server that was never reached is more likely a wrong address. */
        if (!run->has_reached || !call_may_retry(&run->call) || transfer_now_ns(run) > until_ns ||
            !transfer_sleep(run, line->back_off(line, &run->call, error, &pause_ms)))
            return false;
    }
    run->has_reached = true;
    return true;
}

void transfer_count(struct transfer_run *run, struct slice batches)
{
    run->bytes += batches.size;
    for (; batches.size; batches = slice_after(batches, batch_header_of(batches.data).size))
        run->messages += batch_is_void(batches.data) ? 0 : batch_header_of(batches.data).count;
    run->line->show_progress(run->line, run->messages, run->bytes);
}
