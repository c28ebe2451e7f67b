/* export_queue.c: writes retries, dead letters and groups. */
#include <inttypes.h>

#include "manifest/export.h"
#include "manifest/toml_json.h"
#include "manifest/toml_put.h"

void export_retry(struct buffer *out, const struct setup_policy *policy)
{
    const struct retry_policy *retry = &policy->retry;
    if (retry->initial_ms == 0)
        return;
    buffer_put_text(out, "retry = { ");
    toml_put_time_field(out, "initial_ms", retry->initial_ms);
    buffer_printf(out, ", multiplier = %.9g, ", (double)retry->multiplier / PER_MILLE);
    toml_put_time_field(out, "max_ms", retry->max_ms);
    if (retry->jitter)
        buffer_printf(out, ", jitter = %.9g", (double)retry->jitter / PER_MILLE);
    buffer_put_text(out, " }\n");
}

void export_dead_letter(struct buffer *out, const struct setup_policy *policy)
{
    if (policy->dead_letter)
        buffer_printf(out, "dead_letter = { topic = \"%s\", max_deliveries = %" PRIu64 " }\n",
                      policy->dead_letter, policy->max_deliveries);
}

void export_group_keys(struct buffer *out, const struct setup_group *group)
{
    if (group->visibility_ms) {
        toml_put_time_field(out, "visibility_timeout_ms", group->visibility_ms);
        buffer_put_char(out, '\n');
    }
    export_retry(out, &group->policy);
    export_dead_letter(out, &group->policy);
    if (group->when) {
        buffer_put_text(out, "when = ");
        toml_from_json(out, slice_of(group->when));
        buffer_put_char(out, '\n');
    }
}

void export_queue(struct buffer *out, const struct setup_topic *topic)
{
    buffer_put_text(out, topic->is_ordered ? "ordered = true\n" : "");
    export_retry(out, &topic->policy);
    export_dead_letter(out, &topic->policy);
    buffer_put_text(out, topic->lacks_default_group ? "groups.default = false\n" : "");
    for (size_t i = 0; i < topic->group_count; i++) {
        export_start_header(out, "topics", topic->name);
        buffer_put_text(out, ".groups.");
        toml_put_key(out, slice_of(topic->groups[i].name));
        buffer_put_text(out, "]\n");
        export_group_keys(out, &topic->groups[i]);
    }
}
