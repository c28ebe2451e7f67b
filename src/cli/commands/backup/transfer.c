#include "cli/commands/backup/transfer.h"

#include <inttypes.h>

#include "base/duration.h"
#include "cli/render/render.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/progress.h"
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

bool transfer_send(struct transfer_run *run, struct error *error)
{
    int64_t until_ns = monotonic_ns() + PATIENCE_NS;
    for (int64_t pause_ms = 0; !client_send(run->client, &run->call, error);) {
        /* A server that was never reached is more likely a wrong address. */
        if (!run->has_reached || !call_may_retry(&run->call) || monotonic_ns() > until_ns ||
            !interrupt_sleep(client_back_off(run->client, &run->call, error, &pause_ms)))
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
    struct buffer size = {0};
    render_size(&size, run->bytes);
    progress_show("%s %" PRIu64 " messages, %s", run->verb, run->messages, buffer_text(&size));
    buffer_free(&size);
}
