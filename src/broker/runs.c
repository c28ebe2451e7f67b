#include "broker/runs.h"

#include "base/macros.h"

static size_t index_from(const struct runs *runs, uint64_t offset)
{
    size_t index;
    ARRAY_SEARCH(index, &runs->ranges, runs->ranges.items[index].end <= offset);
    return index;
}

void runs_add(struct runs *runs, struct run run)
{
    if (run.first >= run.end)
        return;
    runs->offset_count += run.end - run.first;
    size_t index = index_from(runs, run.first);
    struct run *before = index ? &runs->ranges.items[index - 1] : NULL;
    if (before && before->end == run.first && before->deliveries == run.deliveries) {
        before->end = run.end;
        return;
    }
    ARRAY_OPEN(&runs->ranges, index);
    runs->ranges.items[index] = run;
}

uint64_t runs_remove(struct runs *runs, uint64_t first, uint64_t end)
{
    uint64_t count_before = runs->offset_count;
    size_t low = index_from(runs, first);
    size_t high = low;
    for (; high < runs->ranges.count && runs->ranges.items[high].first < end; high++)
        runs->offset_count -= runs->ranges.items[high].end - runs->ranges.items[high].first;
    if (high == low)
        return 0;

    struct run below = runs->ranges.items[low];
    struct run above = runs->ranges.items[high - 1];
    ARRAY_REMOVE(&runs->ranges, low, high - low);
    below.end = first;
    above.first = end;
    runs_add(runs, below);
    runs_add(runs, above);
    return count_before - runs->offset_count;
}

struct run runs_from(const struct runs *runs, uint64_t offset)
{
    size_t index = index_from(runs, offset);
    if (index == runs->ranges.count)
        return (struct run){UINT64_MAX, UINT64_MAX, 0};
    struct run run = runs->ranges.items[index];
    run.first = MAX(run.first, offset);
    return run;
}

void runs_free(struct runs *runs)
{
    ARRAY_FREE(&runs->ranges);
    runs->offset_count = 0;
}
