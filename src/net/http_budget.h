/* http_budget.h: counts the memory that clients make the server hold. No I/O.
 *
 *     what                  beyond its limit
 *     bodies up to 1 MiB    their senders wait, but for one, so that some body always finishes
 *     larger bodies         they are refused
 *     unsent answers        new requests wait, and those that have begun get no large answer
 */
#ifndef LEAT_NET_HTTP_BUDGET_H
#define LEAT_NET_HTTP_BUDGET_H
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

#define HTTP_SMALL_BODY_BYTES_MAX MIB
/* This much of a body never waits, so that large senders do not hold up ordinary ones. */
#define HTTP_FREE_BODY_BYTES (16 * KIB)
/* An answer of this size is always allowed, and counts only if its client does not take it. */
#define HTTP_FREE_ANSWER_BYTES (16 * KIB)

/* One request's part. A zeroed one is empty. */
struct http_charge {
    size_t small_bytes;
    size_t large_bytes;
    size_t unsent_bytes;
};

/* For one thread, except that all threads share `large_bytes`, and that the handler's thread reads
 * and raises `unsent_bytes`. */
struct http_budget {
    size_t small_bytes;
    size_t small_bytes_max;
    atomic_size_t unsent_bytes;
    size_t unsent_bytes_max;
    atomic_size_t *large_bytes;
    size_t large_bytes_max;             /* 0 is no limit. */
    const struct http_charge *favoured; /* The body that is read although the budget is full. */
};

/* Charges for a body of which `received` bytes are here and `awaited` more are declared. False if
 * it must be refused. A declaration alone takes nothing from others. */
bool http_budget_charge_body(struct http_budget *budget, struct http_charge *charge,
                             size_t received, size_t awaited);
void http_budget_charge_answer(struct http_budget *budget, struct http_charge *charge,
                               size_t bytes);
void http_budget_release(struct http_budget *budget, struct http_charge *charge);
/* Whether more of this body may be read now. It may become the favoured one. */
bool http_budget_admit_body(struct http_budget *budget, const struct http_charge *charge);
/* Whether there is room enough to wake all the senders that wait. */
bool http_budget_is_relieved(const struct http_budget *budget);

static inline bool http_budget_admits_requests(const struct http_budget *budget)
{
    return atomic_load(&budget->unsent_bytes) <= budget->unsent_bytes_max;
}
#endif
