/* shop_errands.c: sends the shop's requests, and knows which changes a node must have heard of. */
#include "base/memory.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/api/web_clients.h"

static void on_ended(struct web_request *request)
{
    struct shop_errand *errand = CONTAINER_OF(request, struct shop_errand, request);
    struct world *world = errand->site->world;
    world->open_requests--;
    list_remove(&errand->link);
    struct slice head = buffer_slice(&request->bytes);
    head = slice_cut(&head, '\r');
    world_trace(world, "%s answers %.*s of %" PRIu64 " ms with %u %.150s", errand->site->name,
                SLICE_PRINT(head), errand->asked.ms, request->status,
                request->status >= 400 ? buffer_text(&request->answer) : "");
    if (request->status && errand->judge)
        errand->judge(errand);
    web_request_free(request);
    free(errand);
}

struct shop_errand *shop_errand_new(struct site *site, void (*judge)(struct shop_errand *errand))
{
    struct shop_errand *errand = NEW(struct shop_errand);
    *errand = (struct shop_errand){
        {.done = on_ended}, .judge = judge, .site = site, .asked = world_instant(site->world)};
    return errand;
}

void shop_send(struct shop_errand *errand, const char *login, struct buffer *body,
               const char *method, const char *target, ...)
{
    struct site *site = errand->site;
    struct error text;
    va_list arguments;
    va_start(arguments, target);
    error_set_list(&text, target, arguments);
    va_end(arguments);
    errand->request.is_chunked = body && world_one_in(site->world, 8);
    errand->request.asks_to_continue = body && world_one_in(site->world, 8);
    web_request_write(&errand->request, method, slice_of(text.text), login, SLICE(""),
                      body ? buffer_slice(body) : SLICE(""));
    if (body)
        buffer_free(body);
    if (site->world->shop->bad_clients) {
        site->world->shop->bad_clients--;
        errand->request.manner = world_one_in(site->world, 3) ? MANNER_DEAF : MANNER_SLOW;
    }
    site->world->open_requests++;
    list_append(&site->world->shop->errands, &errand->link);
    site_touch(site);
    front_send(site->front, &errand->request);
}

void shop_hang_up(struct site *site)
{
    site_touch(site);
    LIST_EACH (link, &site->world->shop->errands) {
        struct shop_errand *errand = CONTAINER_OF(link, struct shop_errand, link);
        if (errand->site == site)
            web_clients_hang_up(&errand->request);
    }
}

void fact_confirm(struct fact *fact, const struct shop_errand *errand)
{
    struct world *world = errand->site->world;
    if (fact->confirmed_tick)
        return;
    fact->confirmed_tick = world_instant(world).tick;
    fact->witness = errand->site;
    fact->is_everywhere = world->calm_ms <= errand->asked.ms && !world->leaver;
}

bool fact_binds(const struct fact *fact, const struct shop_errand *errand)
{
    return fact->confirmed_tick && fact->confirmed_tick < errand->asked.tick &&
           (fact->is_everywhere || fact->witness == errand->site ||
            fact->confirmed_tick <=
                MAX(errand->site->booted_tick, errand->site->world->shop->rest_tick));
}
