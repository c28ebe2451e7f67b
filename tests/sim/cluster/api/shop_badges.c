/* shop_badges.c: makes users and their logins, ends them in each way, and judges logins. Nothing is
 * tried twice, since a first try that was applied late would undo what followed. */
#include <stdio.h>

#include "base/base64.h"
#include "cli/client/answer.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/watch.h"

#define GRANTS                                                                                     \
    "{\"action\":\"produce\",\"patterns\":[\"" SHOP_NAME "\"]},"                                   \
    "{\"action\":\"consume\",\"patterns\":[\"shop.*\"]}"
#define DENIALS                                                                                    \
    "{\"action\":\"produce\",\"patterns\":[\"shop.*\"],\"effect\":\"deny\"},"                      \
    "{\"action\":\"consume\",\"patterns\":[\"" SHOP_NAME "\"],\"effect\":\"deny\"}"

static void on_token(struct shop_errand *errand)
{
    struct slice answer = buffer_slice(&errand->request.answer);
    struct badge *badge = errand->badge;
    if (errand->request.status != 201)
        return;
    struct slice token = answer_text(answer, "token");
    struct slice id = answer_text(answer, "id");
    (void)snprintf(badge->login, sizeof badge->login, "Bearer %.*s", SLICE_PRINT(token));
    (void)snprintf(badge->token_id, sizeof badge->token_id, "%.*s", SLICE_PRINT(id));
    badge->end_ms = (uint64_t)answer_number(answer, "expires_at_ms");
    badge->taken.may_hold = badge->end_ms > 0;
    fact_confirm(&badge->given, errand);
}

static void write_password(struct badge *badge)
{
    struct buffer plain = {0};
    struct buffer coded = {0};
    buffer_printf(&plain, "clerk%zu:secret%zu", badge->clerk, badge->clerk);
    base64_encode(&coded, buffer_slice(&plain));
    (void)snprintf(badge->login, sizeof badge->login, "Basic %s", buffer_text(&coded));
    buffer_free(&plain);
    buffer_free(&coded);
}

static bool has_jwt(const struct badge *badge, enum jwt_kind kind)
{
    return badge->kind == BADGE_JWT && badge->jwt_kind == kind;
}

static bool has_lost_its_key(const struct shop *shop, const struct badge *badge)
{
    return has_jwt(badge, JWT_OF_SPARE_KEY) && shop->lacks_spare_key;
}

static enum badge_kind draw_kind(struct world *world)
{
    if (world_uses(world, FEATURE_TLS) && world_one_in(world, 3))
        return BADGE_CERTIFICATE;
    if (world_uses(world, FEATURE_JWTS) && world_one_in(world, 2))
        return BADGE_JWT;
    return world_one_in(world, 2) ? BADGE_TOKEN : BADGE_PASSWORD;
}

static void on_user(struct shop_errand *errand)
{
    struct world *world = errand->site->world;
    struct badge *badge = errand->badge;
    if (errand->request.status != 201)
        return;
    badge->kind = draw_kind(world);
    badge->wants_token = badge->kind == BADGE_TOKEN;
    if (badge->wants_token)
        return;
    if (badge->kind == BADGE_PASSWORD)
        write_password(badge);
    if (badge->kind == BADGE_JWT) {
        badge->jwt_kind = (enum jwt_kind)world_draw(world, JWT_KINDS);
        badge->end_ms = has_jwt(badge, JWT_BRIEF) ? papers_brief_jwt_end_ms(badge->clerk) : 0;
        badge->taken.may_hold = badge->end_ms || has_lost_its_key(world->shop, badge);
        (void)snprintf(badge->login, sizeof badge->login, "%s",
                       papers_jwt(badge->clerk, badge->jwt_kind));
    }
    fact_confirm(&badge->given, errand);
}

static void on_taken(struct shop_errand *errand)
{
    EXPECT(errand->request.status != 404, "%s says that a login which works is not there",
           errand->site->name);
    if (errand->request.status / 100 == 2)
        fact_confirm(&errand->badge->taken, errand);
}

static struct shop_errand *errand_about(struct site *site, struct badge *badge,
                                        void (*judge)(struct shop_errand *errand))
{
    struct shop_errand *errand = shop_errand_new(site, judge);
    errand->badge = badge;
    return errand;
}

static void make_user(struct site *site)
{
    struct shop *shop = site->world->shop;
    struct buffer body = {0};
    struct badge *badge = &shop->badges[shop->badge_count++];
    badge->clerk = shop->badge_count;
    buffer_printf(&body,
                  "{\"username\":\"clerk%zu\",\"password\":\"secret%zu\",\"grants\":[" GRANTS "]}",
                  badge->clerk, badge->clerk);
    shop_send(errand_about(site, badge, on_user), FRONT_ROOT_LOGIN, &body, "POST", "/v1/users");
}

static void make_token(struct site *site, struct badge *badge)
{
    struct buffer body = {0};
    badge->wants_token = false;
    buffer_printf(&body, "{\"name\":\"till\",\"ttl_ms\":%" PRIu64 "}",
                  world_one_in(site->world, 4) ? 1000 + world_draw(site->world, 8000) : 0);
    shop_send(errand_about(site, badge, on_token), FRONT_ROOT_LOGIN, &body, "POST",
              "/v1/users/clerk%zu/tokens", badge->clerk);
}

static void withdraw_spare_key(struct world *world)
{
    struct shop *shop = world->shop;
    world_trace(world, "the issuer withdraws a key");
    world_publish_key_set(world, false);
    shop->lacks_spare_key = true;
    for (struct badge *badge = shop->badges; badge < shop->badges + shop->badge_count; badge++)
        badge->taken.may_hold |= has_lost_its_key(shop, badge);
    SITES_EACH (site, world) {
        if (site_touch(site))
            front_reload(site->front);
    }
}

static void take_back(struct site *site, struct badge *badge)
{
    struct shop_errand *errand = errand_about(site, badge, on_taken);
    struct buffer body = {0};
    uint64_t way = world_draw(site->world, badge->kind <= BADGE_TOKEN ? 3 : 2);
    badge->taken.may_hold = true;
    if (way == 0) {
        shop_send(errand, FRONT_ROOT_LOGIN, NULL, "DELETE", "/v1/users/clerk%zu", badge->clerk);
    } else if (way == 1) {
        buffer_put_text(&body, world_one_in(site->world, 2) ? "{\"grants\":[]}"
                                                            : "{\"grants\":[" GRANTS "," DENIALS
                                                              "]}");
        shop_send(errand, FRONT_ROOT_LOGIN, &body, "PUT", "/v1/users/clerk%zu/grants",
                  badge->clerk);
    } else if (badge->kind == BADGE_TOKEN) {
        shop_send(errand, FRONT_ROOT_LOGIN, NULL, "DELETE", "/v1/users/clerk%zu/tokens/%s",
                  badge->clerk, badge->token_id);
    } else {
        buffer_put_text(&body, "{\"new_password\":\"another\"}");
        shop_send(errand, FRONT_ROOT_LOGIN, &body, "PUT", "/v1/users/clerk%zu/password",
                  badge->clerk);
    }
}

void badges_act(struct site *site)
{
    struct world *world = site->world;
    struct shop *shop = world->shop;
    for (struct badge *badge = shop->badges; badge < shop->badges + shop->badge_count; badge++) {
        if (badge->wants_token) {
            make_token(site, badge);
            return;
        }
    }
    struct badge *badge = badges_pick(world);
    if (!badge || badge->taken.may_hold || world_one_in(world, 3)) {
        if (shop->badge_count < CLERKS_MAX)
            make_user(site);
    } else if (has_jwt(badge, JWT_OF_SPARE_KEY)) {
        withdraw_spare_key(world);
    } else {
        take_back(site, badge);
    }
}

struct badge *badges_pick(struct world *world)
{
    struct shop *shop = world->shop;
    bool takes_any = world_one_in(world, 4);
    struct badge *picked = NULL;
    uint64_t seen = 0;
    for (struct badge *badge = shop->badges; badge < shop->badges + shop->badge_count; badge++) {
        if (badge->given.confirmed_tick && (takes_any || !badge->taken.confirmed_tick) &&
            world_draw(world, ++seen) == 0)
            picked = badge;
    }
    return picked;
}

const char *badge_show(const struct badge *badge, struct web_request *request)
{
    if (badge && badge->kind == BADGE_CERTIFICATE)
        request->certified_clerk = badge->clerk;
    return badge ? badge->login : FRONT_ROOT_LOGIN;
}

void badges_confirm_lapses(struct world *world)
{
    struct shop *shop = world->shop;
    uint64_t wall_ms = machine_wall_ms(&world_pick(world, site_is_enlisted)->machine);
    for (struct badge *badge = shop->badges; badge < shop->badges + shop->badge_count; badge++) {
        bool has_expired = badge->end_ms && wall_ms >= badge->end_ms;
        if (!badge->taken.confirmed_tick && (has_expired || has_lost_its_key(shop, badge)))
            badge->taken.confirmed_tick = world_instant(world).tick;
    }
}

/* Only while no wall clock has stepped. Nothing else ends a login that expires. */
static void judge_expiry(const struct shop_errand *errand, bool is_refused)
{
    const struct world *world = errand->site->world;
    const struct badge *badge = errand->badge;
    if (!badge || !badge->end_ms || world->clocks.gained_ms || world->clocks.least_lead_ms)
        return;
    uint64_t end_ms = badge->end_ms - MACHINE_WALL_START_MS;
    EXPECT(errand->request.status / 100 != 2 || errand->asked.ms < end_ms,
           "%s takes the login of clerk%zu, which has expired", errand->site->name, badge->clerk);
    EXPECT(!is_refused || world->now_ms >= end_ms || !fact_binds(&badge->given, errand),
           "%s refuses clerk%zu before its time", errand->site->name, badge->clerk);
    watch_add(SIGHT_EXPIRED_LOGIN, is_refused && world->now_ms >= end_ms);
}

bool badges_judge(struct shop_errand *errand)
{
    const struct badge *badge = errand->badge;
    unsigned status = errand->request.status;
    const char *node = errand->site->name;
    judge_expiry(errand, status == 401 || status == 403);
    if (status != 401 && status != 403) {
        EXPECT(!badge || status / 100 != 2 || !fact_binds(&badge->taken, errand),
               "%s takes the login of clerk%zu, which has ended", node, badge->clerk);
        if (badge && badge->kind >= BADGE_JWT && status / 100 == 2)
            watch_count(badge->kind == BADGE_JWT ? SIGHT_JWT : SIGHT_CERTIFICATE);
        return true;
    }
    EXPECT(badge, "%s refuses root", node);
    EXPECT(badge->taken.may_hold || !fact_binds(&badge->given, errand),
           "%s refuses clerk%zu with %u", node, badge->clerk, status);
    watch_add(SIGHT_ENDED_LOGIN, badge->taken.may_hold);
    watch_add(SIGHT_WITHDRAWN_KEY, has_lost_its_key(errand->site->world->shop, badge));
    return false;
}
