/* shop_badges.c: makes users and tokens, ends them in each way, and judges logins. Nothing is tried
 * twice, since a first try that was applied late would undo what followed. */
#include <stdio.h>

#include "base/base64.h"
#include "cli/client/answer.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/watch.h"

#define GRANTS                                                                                     \
    "[{\"action\":\"produce\",\"patterns\":[\"" SHOP_NAME "\"]},"                                  \
    "{\"action\":\"consume\",\"patterns\":[\"shop.*\"]}]"

static size_t number_of(const struct site *site, const struct badge *badge)
{
    return (size_t)(badge - site->world->shop->badges);
}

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
    fact_confirm(&badge->given, errand);
}

static void on_user(struct shop_errand *errand)
{
    struct badge *badge = errand->badge;
    if (errand->request.status != 201)
        return;
    badge->wants_token = world_one_in(errand->site->world, 2);
    if (badge->wants_token)
        return;
    struct buffer plain = {0};
    struct buffer coded = {0};
    size_t number = number_of(errand->site, badge);
    buffer_printf(&plain, "clerk%zu:secret%zu", number, number);
    base64_encode(&coded, buffer_slice(&plain));
    (void)snprintf(badge->login, sizeof badge->login, "Basic %s", buffer_text(&coded));
    buffer_free(&plain);
    buffer_free(&coded);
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
    size_t number = shop->badge_count++;
    buffer_printf(&body,
                  "{\"username\":\"clerk%zu\",\"password\":\"secret%zu\",\"grants\":" GRANTS "}",
                  number, number);
    shop_send(errand_about(site, &shop->badges[number], on_user), FRONT_ROOT_LOGIN, &body, "POST",
              "/v1/users");
}

static void make_token(struct site *site, struct badge *badge)
{
    struct buffer body = {0};
    badge->wants_token = false;
    buffer_put_text(&body, "{\"name\":\"till\"}");
    shop_send(errand_about(site, badge, on_token), FRONT_ROOT_LOGIN, &body, "POST",
              "/v1/users/clerk%zu/tokens", number_of(site, badge));
}

static void take_back(struct site *site, struct badge *badge)
{
    struct shop_errand *errand = errand_about(site, badge, on_taken);
    struct buffer body = {0};
    size_t number = number_of(site, badge);
    uint64_t way = world_draw(site->world, 3);
    badge->taken.may_hold = true;
    if (way == 0) {
        shop_send(errand, FRONT_ROOT_LOGIN, NULL, "DELETE", "/v1/users/clerk%zu", number);
    } else if (way == 1) {
        buffer_put_text(&body, "{\"grants\":[]}");
        shop_send(errand, FRONT_ROOT_LOGIN, &body, "PUT", "/v1/users/clerk%zu/grants", number);
    } else if (*badge->token_id) {
        shop_send(errand, FRONT_ROOT_LOGIN, NULL, "DELETE", "/v1/users/clerk%zu/tokens/%s", number,
                  badge->token_id);
    } else {
        buffer_put_text(&body, "{\"new_password\":\"another\"}");
        shop_send(errand, FRONT_ROOT_LOGIN, &body, "PUT", "/v1/users/clerk%zu/password", number);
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
    if (badge && !badge->taken.may_hold && !world_one_in(world, 3))
        take_back(site, badge);
    else if (shop->badge_count < BADGES_MAX)
        make_user(site);
}

struct badge *badges_pick(struct world *world)
{
    struct shop *shop = world->shop;
    bool takes_any = world_one_in(world, 4);
    struct badge *picked = NULL;
    uint64_t seen = 0;
    for (struct badge *badge = shop->badges; badge < shop->badges + shop->badge_count; badge++) {
        if (*badge->login && (takes_any || !badge->taken.confirmed_tick) &&
            world_draw(world, ++seen) == 0)
            picked = badge;
    }
    return picked;
}

bool badges_judge(struct shop_errand *errand)
{
    const struct badge *badge = errand->badge;
    unsigned status = errand->request.status;
    const char *node = errand->site->name;
    if (status != 401 && status != 403) {
        EXPECT(!badge || status / 100 != 2 || !fact_binds(&badge->taken, errand),
               "%s takes the login of clerk%zu, which has ended", node,
               number_of(errand->site, badge));
        return true;
    }
    EXPECT(badge, "%s refuses root", node);
    EXPECT(badge->taken.may_hold || !fact_binds(&badge->given, errand),
           "%s refuses clerk%zu with %u", node, number_of(errand->site, badge), status);
    watch_add(SIGHT_ENDED_LOGIN, badge->taken.may_hold);
    return false;
}
