#include "net/http_budget.h"

static void set_small(struct http_budget *budget, struct http_charge *charge, size_t bytes)
{
    budget->small_bytes = budget->small_bytes - charge->small_bytes + bytes;
    charge->small_bytes = bytes;
}

static bool fits_large(const struct http_budget *budget, size_t used, size_t extra)
{
    return budget->large_bytes_max == 0 || extra <= budget->large_bytes_max - used;
}

static bool raise_large(struct http_budget *budget, struct http_charge *charge, size_t bytes)
{
    size_t extra = bytes - charge->large_bytes;
    size_t used = atomic_load(budget->large_bytes);
    do {
        if (!fits_large(budget, used, extra))
            return false;
    } while (!atomic_compare_exchange_weak(budget->large_bytes, &used, used + extra));
    charge->large_bytes = bytes;
    return true;
}

bool http_budget_charge_body(struct http_budget *budget, struct http_charge *charge,
                             size_t received, size_t awaited)
{
    size_t whole = received + awaited;
    if (received > HTTP_SMALL_BODY_BYTES_MAX) {
        set_small(budget, charge, 0);
        return raise_large(budget, charge, whole);
    }
    set_small(budget, charge, received);
    return whole <= HTTP_SMALL_BODY_BYTES_MAX ||
           fits_large(budget, atomic_load(budget->large_bytes), whole);
}

void http_budget_charge_answer(struct http_budget *budget, struct http_charge *charge, size_t bytes)
{
    atomic_fetch_add(&budget->unsent_bytes, bytes);
    charge->unsent_bytes += bytes;
}

void http_budget_release(struct http_budget *budget, struct http_charge *charge)
{
    budget->small_bytes -= charge->small_bytes;
    if (charge->unsent_bytes)
        atomic_fetch_sub(&budget->unsent_bytes, charge->unsent_bytes);
    if (charge->large_bytes)
        atomic_fetch_sub(budget->large_bytes, charge->large_bytes);
    if (budget->favoured == charge)
        budget->favoured = NULL;
    *charge = (struct http_charge){0};
}

bool http_budget_admit_body(struct http_budget *budget, const struct http_charge *charge)
{
    if (budget->small_bytes <= budget->small_bytes_max ||
        charge->small_bytes < HTTP_FREE_BODY_BYTES)
        return true;
    if (!budget->favoured)
        budget->favoured = charge;
    return budget->favoured == charge;
}

bool http_budget_is_relieved(const struct http_budget *budget)
{
    return budget->small_bytes <= budget->small_bytes_max / 4 * 3;
}
