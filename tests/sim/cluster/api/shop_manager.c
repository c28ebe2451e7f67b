/* shop_manager.c: what root does to the shop while it is open, but for its logins. */
#include "sim/cluster/api/shop.h"
#include "sim/cluster/watch.h"

static void on_widened(struct shop_errand *errand)
{
    if (errand->request.status != 200)
        return;
    fact_confirm(errand->fact, errand);
    watch_count(SIGHT_WIDENED);
}

uint32_t shop_widest_grade(const struct shop *shop)
{
    uint32_t grade = 0;
    while (grade + 1 < SHOP_GRADES && shop->grades[grade + 1].may_hold)
        grade++;
    return grade;
}

static void widen(struct site *site)
{
    struct shop *shop = site->world->shop;
    uint32_t grade = shop_widest_grade(shop) + 1;
    if (grade == SHOP_GRADES)
        return;
    struct shop_errand *errand = shop_errand_new(site, on_widened);
    struct buffer body = {0};
    errand->fact = &shop->grades[grade];
    errand->fact->may_hold = true;
    buffer_put_text(&body, "{\"schema\":");
    shop_put_schema(&body, grade);
    buffer_put_char(&body, '}');
    shop_send(errand, FRONT_ROOT_LOGIN, &body, "PATCH", SHOP_TOPIC);
}

static void on_answered(struct shop_errand *errand)
{
    EXPECT(badges_judge(errand) && errand->request.status != 400, "%s refuses root a request: %s",
           errand->site->name, buffer_text(&errand->request.answer));
}

/* These ask other nodes, or visit every topic. They must end, whatever those do meanwhile. */
static void look(struct site *site)
{
    static const char *const targets[] = {
        "/v1/overview",       "/metrics",
        "/v1/cluster/health", "/v1/cluster/members?detail=true",
        "/v1/remotes",        "/v1/cluster/moves?detail=true",
        SHOP_TOPIC,           SHOP_TOPIC "/children?partitions=true",
        SHOP_TOPIC "/lag",    SHOP_TOPIC "/messages",
        "/v1/namespaces"};
    shop_send(shop_errand_new(site, on_answered), FRONT_ROOT_LOGIN, NULL, "GET", "%s",
              targets[world_draw(site->world, COUNT_OF(targets))]);
}

static void on_mapped(struct shop_errand *errand)
{
    if (errand->request.status == 200)
        fact_confirm(&errand->site->world->shop->mapping, errand);
}

static void map(struct site *site)
{
    struct buffer body = {0};
    site->world->shop->mapping.may_hold = true;
    buffer_put_text(&body, "{\"mappings\":{\"till.*\":\"orders.$1\"}}");
    shop_send(shop_errand_new(site, on_mapped), FRONT_ROOT_LOGIN, &body, "PUT", "/v1/mappings");
}

static void set_quota(struct site *site)
{
    struct buffer body = {0};
    buffer_printf(&body, "{\"quota\":{\"produce_bytes_per_second\":%d}}",
                  1000 << world_draw(site->world, 6));
    shop_send(shop_errand_new(site, on_answered), FRONT_ROOT_LOGIN, &body, "PUT",
              "/v1/namespaces/shop");
}

static void limit_clerk(struct site *site)
{
    const struct badge *badge = badges_pick(site->world);
    struct buffer body = {0};
    if (!badge)
        return;
    buffer_printf(&body, "{\"consume_bytes_per_second\":%d,\"max_connections\":%d}",
                  1000 << world_draw(site->world, 6), 1 << world_draw(site->world, 3));
    shop_send(shop_errand_new(site, on_answered), FRONT_ROOT_LOGIN, &body, "PUT",
              "/v1/users/clerk%zu/quota", badge->clerk);
}

static void plan(struct site *site)
{
    struct buffer body = {0};
    buffer_put_text(&body, "{\"manifest\":\"[topics.t0-0]\\npartitions = 6\\n[topics.more]\"}");
    shop_send(shop_errand_new(site, on_answered), FRONT_ROOT_LOGIN, &body, "POST",
              "/v1/manifest/plan");
}

void shop_manage(struct site *site)
{
    static void (*const actions[])(struct site *) = {widen, widen, widen,     look,        look,
                                                     look,  map,   set_quota, limit_clerk, plan};
    actions[world_draw(site->world, COUNT_OF(actions))](site);
}
