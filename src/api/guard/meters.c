#include "api/guard/meters.h"

#include "base/memory.h"

static int compare_id(const void *id, const void *meter)
{
    return COMPARE(*(const uint64_t *)id, ((const struct meter *)meter)->id);
}

static void release(struct meter *meter)
{
    if (--meter->holders)
        return;
    ARRAY_FREE(&meter->remote);
    free(meter);
}

void meters_init(struct meters *meters)
{
    *meters = (struct meters){.by_id.compare = compare_id};
}

void meters_free(struct meters *meters)
{
    ARRAY_EACH (meter, &meters->by_id.members)
        release(*meter);
    sorted_set_free(&meters->by_id);
}

struct meter *meters_find(const struct meters *meters, uint64_t id)
{
    return sorted_set_find(&meters->by_id, &id);
}

struct meter *meters_ensure(struct meters *meters, uint64_t id)
{
    struct meter *meter = meters_find(meters, id);
    if (!meter) {
        meter = NEW(struct meter);
        meter->id = id;
        meter->holders = 1;
        list_init(&meter->consumes);
        sorted_set_put(&meters->by_id, &id, meter);
    }
    return meter;
}

void meters_remove(struct meters *meters, uint64_t id)
{
    struct meter *meter = meters_find(meters, id);
    if (!meter)
        return;
    sorted_set_remove(&meters->by_id, &id);
    release(meter);
}

struct bucket *meter_allowance(struct meter *meter, enum traffic_kind kind, uint64_t rate)
{
    __auto_type traffic = &meter->traffic[kind];
    if (traffic->rate != rate) {
        traffic->allowance = (struct bucket){0};
        traffic->untold_ns = 0;
    }
    traffic->rate = rate;
    return &traffic->allowance;
}

void meter_move_connection(struct meter **counted, struct meter *meter)
{
    if (meter) {
        meter->connections++;
        meter->holders++;
    }
    if (*counted) {
        (*counted)->connections--;
        release(*counted);
    }
    *counted = meter;
}
