#include "api/page.h"

#define PAGE_SIZE_DEFAULT 100
#define PAGE_SIZE_MAX 1000

bool page_cut(struct call *call, const struct query *query, const struct sorted_set *set,
              struct page *page)
{
    const struct slice *limit_text = query_get(query, "limit");
    int64_t limit = PAGE_SIZE_DEFAULT;
    if (limit_text && (!slice_to_int64(*limit_text, &limit) || limit <= 0))
        return call_refuse(call, 400, "limit must be a positive integer", "it is \"%.*s\"",
                           EXCERPT(*limit_text));
    struct slice after = query_text(query, "page_token");
    page->first = sorted_set_seek(set, &after) + (sorted_set_find(set, &after) != NULL);
    page->end = MIN(page->first + MIN((size_t)limit, PAGE_SIZE_MAX), set->members.count);
    page->has_more = page->end < set->members.count;
    return true;
}

bool page_cut_visible(struct call *call, const struct query *query, const struct sorted_set *set,
                      page_filter *is_visible, struct page *page)
{
    if (!page_cut(call, query, set, page))
        return false;
    size_t room = page->end - page->first;
    for (size_t i = page->first; i < set->members.count; i++) {
        if (!is_visible(call, set->members.items[i]))
            continue;
        if (room-- == 0)
            return true;
        page->end = i + 1;
    }
    page->end = set->members.count;
    page->has_more = false;
    return true;
}
