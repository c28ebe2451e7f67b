#include "base/memory.h"
#include "broker/copies/lead.h"
#include "broker/groups/group.h"
#include "broker/tasks/task_steps.h"

#define RECHECK_MS 20
/* More would push each other's reads out of the cache. */
#define WAITING_MAX 8
#define WORK_PER_FETCH 128

static const struct {
    enum task_progress (*step)(struct task *task);
    bool needs_group;
    bool needs_service; /* No other node may be leasing meanwhile. */
    bool needs_end;     /* It acts on where the log ends. */
} kinds[TASK_KINDS] = {
    [TASK_LAG] = {step_lag, .needs_group = true},
    [TASK_LOCATE] = {step_locate, .needs_end = true},
    [TASK_BROWSE] = {step_browse, .needs_group = true},
    [TASK_ACK] = {step_mend, .needs_group = true, .needs_service = true},
    [TASK_BURY] = {step_mend, .needs_group = true, .needs_service = true},
    [TASK_RELEASE] = {step_mend, .needs_group = true, .needs_service = true},
    [TASK_SEND_BACK] = {step_mend, .needs_group = true, .needs_service = true},
    [TASK_REDRIVE] = {step_redrive, .needs_group = true, .needs_service = true},
    [TASK_POSITIONS] = {step_positions, .needs_service = true},
    [TASK_EXPORT] = {step_export, .needs_service = true},
    [TASK_IMPORT] = {step_import, .needs_service = true},
    [TASK_INSTALL] = {step_install, .needs_service = true},
};

void broker_task(struct broker *broker, struct task_command *command)
{
    struct task *task = NEW(struct task);
    task->command = command;
    task->order = &command->order;
    task->deadline_ms = host_steady_ms(broker->host) + TASK_MS;
    list_append(&broker->tasks, &task->link);
    if (broker->failed)
        tasks_poll(broker);
}

enum task_progress task_fetch(struct task *task, uint64_t offset, struct found *found,
                              bool *is_lost)
{
    struct cold *cold = &task->partition->topic->broker->cold;
    if (task->triage->work >= TRIAGE_WORK_PER_POLL)
        return STEP_YIELDS;
    enum lookup lookup = cold_open(cold, task->partition, offset, found);
    if (lookup == LOOKUP_ON_DISK)
        cold_request(cold, task->partition, offset);
    if (lookup == LOOKUP_GONE && task->order->kind == TASK_REDRIVE &&
        !leases_find(&task->share->leases, offset))
        triage_pass_gone(task->triage, task->share, offset, found);
    *is_lost = lookup == LOOKUP_LOST || lookup == LOOKUP_GONE;
    task->triage->work +=
        WORK_PER_FETCH + (lookup == LOOKUP_FOUND ? found->record.payload.size : 0);
    return lookup == LOOKUP_FOUND || *is_lost ? STEP_DONE : STEP_WAITS;
}

enum task_progress task_look_ahead(struct task *task, uint64_t end)
{
    enum triage_verdict verdict = triage_look_ahead(task->triage, task->share, end);
    return verdict == TRIAGE_ON_DISK ? STEP_WAITS
           : verdict == TRIAGE_TIRED ? STEP_YIELDS
                                     : STEP_DONE;
}

static void finish(struct task *task, enum broker_result result)
{
    task->answer.messages = buffer_slice(&task->messages);
    task->command->done(task->command, result, result == BROKER_OK ? &task->answer : NULL);
    buffer_free(&task->messages);
    free(task);
}

static void on_durable(struct barrier *barrier, enum broker_result result)
{
    finish(CONTAINER_OF(barrier, struct task, barrier), result);
}

static enum broker_result find_share(struct broker *broker, struct task *task)
{
    const struct task_order *order = task->order;
    task->partition = broker_partition(broker, order->partition);
    if (broker->failed || !task->partition)
        return broker->failed      ? BROKER_FAILED
               : broker->catalogue ? BROKER_NO_TOPIC
                                   : BROKER_OWNER_DOWN;
    if (!partition_takes_writes(task->partition))
        return BROKER_MOVED;
    if (kinds[order->kind].needs_service && lead_service(task->partition) == SERVICE_OFF)
        return BROKER_OWNER_DOWN;
    struct group *group = group_find(task->partition->topic, order->group_id);
    task->share = group ? group->shares.items[order->partition.index] : NULL;
    return group || !kinds[order->kind].needs_group ? BROKER_OK : BROKER_NO_GROUP;
}

static enum task_progress step(struct broker *broker, struct task *task)
{
    task->result = find_share(broker, task);
    /* What a redrive has sent off will go all the same, so its count must not be lost. */
    if (task->result != BROKER_OK && task->has_changed) {
        task->result = task->order->kind == TASK_REDRIVE ? BROKER_OK : BROKER_IN_DOUBT;
        task->has_changed = false;
        return STEP_DONE;
    }
    if (task->result != BROKER_OK)
        return STEP_DONE;
    if ((kinds[task->order->kind].needs_service && lead_service(task->partition) == SERVICE_SOON) ||
        (kinds[task->order->kind].needs_end && lead_doubts_end(task->partition))) {
        task->result = task->has_changed ? BROKER_OK : BROKER_BUSY;
        return task->is_late ? STEP_DONE : STEP_WAITS;
    }
    enum task_progress state = kinds[task->order->kind].step(task);
    task->has_begun = true;
    if (state != STEP_DONE && task->is_late)
        task->result = BROKER_BUSY;
    return task->is_late ? STEP_DONE : state;
}

uint64_t tasks_poll(struct broker *broker)
{
    if (list_is_empty(&broker->tasks))
        return NEVER;
    struct triage triage = {host_steady_ms(broker->host), host_wall_ms(broker->host), 0};
    unsigned waiting = 0;
    bool can_go_on = false;
    LIST_EACH (link, &broker->tasks) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        task->triage = &triage;
        task->is_late = triage.now_ms >= task->deadline_ms || broker->draining;
        if (waiting >= WAITING_MAX && !task->is_late)
            break;
        enum task_progress state = step(broker, task);
        waiting += state == STEP_WAITS;
        can_go_on |= state == STEP_YIELDS;
        if (state != STEP_DONE)
            continue;
        list_remove(link);
        inquiry_drop(&task->inquiry);
        if (!task->has_changed || task->result != BROKER_OK) {
            finish(task, task->result);
            continue;
        }
        task->barrier.done = on_durable;
        barrier_add(&task->barrier, task->partition);
        barrier_wait(broker, &task->barrier);
    }
    return can_go_on ? 0 : triage.now_ms + RECHECK_MS;
}
