/* page.h: the part of a list in name order that `limit` and `page_token` ask for. */
#ifndef LEAT_API_PAGE_H
#define LEAT_API_PAGE_H
#include "api/query.h"

struct page {
    size_t first;
    size_t end;
    bool has_more;
};

/* The set's key is a slice. */
bool page_cut(struct call *call, const struct query *query, const struct sorted_set *set,
              struct page *page);
#endif
