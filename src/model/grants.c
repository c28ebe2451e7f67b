#include "model/grants.h"

#include "model/namespace_config.h"

#define OWNER_RIGHTS                                                                               \
    (ACTION_BIT(ACTION_DESCRIBE) | ACTION_BIT(ACTION_ALTER) | ACTION_BIT(ACTION_DELETE))
/* Forged `leat-` headers would mislead consumers, so that right is only ever given by name. */
#define ADMIN_RIGHTS ((ACTION_BIT(ACTION_COUNT) - 1) & ~ACTION_BIT(ACTION_REPLICATE))

static const char *const action_names[ACTION_COUNT] = {
    "produce", "consume", "create", "admin", "describe", "alter", "delete", "seek", "replicate"};

const char *action_name(enum action action)
{
    return action_names[action];
}

enum action action_of_name(struct slice name)
{
    enum action action = 0;
    while (action < ACTION_COUNT && !slice_is(name, action_names[action]))
        action++;
    return action;
}

/* Takes the final star off, if there is one. */
static bool take_star(struct slice *pattern)
{
    bool has_star = pattern->size && pattern->data[pattern->size - 1] == '*';
    pattern->size -= has_star;
    return has_star;
}

bool grant_pattern_check(struct slice pattern, struct error *error)
{
    if (pattern.size == 0)
        return error_set(error, "a pattern must not be empty");
    take_star(&pattern);
    if (pattern.size > GRANT_PATTERN_BYTES_MAX)
        return error_set(error, "a pattern is longer than %d characters", GRANT_PATTERN_BYTES_MAX);
    return name_span(pattern) == pattern.size ||
           error_set(error, "a pattern may hold only A-Z a-z 0-9 . _ and -, and one * at its end");
}

bool grant_pattern_matches(struct slice pattern, struct slice topic)
{
    return take_star(&pattern) ? slice_starts_with(topic, pattern) : slice_equal(topic, pattern);
}

void grants_put(struct buffer *grants, struct grant grant)
{
    if (grants->size)
        buffer_put_char(grants, ' ');
    buffer_put_char(grants, (char)((grant.denies ? 'A' : 'a') + grant.action));
    buffer_put(grants, grant.patterns);
}

bool grants_take(struct slice *grants, struct grant *grant)
{
    struct slice text = slice_cut(grants, ' ');
    unsigned action = text.size ? (unsigned)(ascii_lower(text.data[0]) - 'a') : ACTION_COUNT;
    if (action >= ACTION_COUNT)
        return false;
    *grant = (struct grant){action, text.data[0] < 'a', slice_after(text, 1)};
    return true;
}

bool grants_have_admin(struct slice grants)
{
    for (struct grant grant; grants_take(&grants, &grant);) {
        if (grant.action == ACTION_ADMIN)
            return true;
    }
    return false;
}

static bool any_matches(struct slice patterns, bool (*matches)(struct slice, struct slice),
                        struct slice name)
{
    while (patterns.size) {
        if (matches(slice_cut(&patterns, ','), name))
            return true;
    }
    return false;
}

struct rights grants_on(struct slice grants, struct slice topic, bool owns_it)
{
    struct rights rights = {owns_it ? OWNER_RIGHTS : 0, 0};
    for (struct grant grant; grants_take(&grants, &grant);) {
        if (grant.action == ACTION_ADMIN)
            rights.allowed |= ADMIN_RIGHTS;
        else if (any_matches(grant.patterns, grant_pattern_matches, topic))
            *(grant.denies ? &rights.denied : &rights.allowed) |= ACTION_BIT(grant.action);
    }
    if (rights.allowed & ~rights.denied)
        rights.allowed |= ACTION_BIT(ACTION_DESCRIBE);
    rights.allowed &= ~rights.denied;
    return rights;
}

static bool reaches(struct slice pattern, struct slice name)
{
    bool may_end_anyhow = take_star(&pattern) && !memchr(pattern.data, '.', pattern.size);
    return slice_equal(namespace_of_topic(pattern), name) ||
           (may_end_anyhow && slice_starts_with(name, pattern));
}

/* Whether it matches every name in the namespace. The default one has names of any start. */
static bool covers(struct slice pattern, struct slice name)
{
    if (!take_star(&pattern) || (pattern.size && slice_is(name, NAMESPACE_DEFAULT)))
        return false;
    return slice_starts_with(name, pattern) ||
           (slice_starts_with(pattern, name) && slice_is(slice_after(pattern, name.size), "."));
}

bool grants_reach_namespace(struct slice grants, struct slice name)
{
    struct rights rights = {0};
    for (struct grant grant; grants_take(&grants, &grant);) {
        if (grant.action == ACTION_ADMIN)
            return true;
        if (any_matches(grant.patterns, grant.denies ? covers : reaches, name))
            *(grant.denies ? &rights.denied : &rights.allowed) |= ACTION_BIT(grant.action);
    }
    return rights.allowed & ~rights.denied && !(rights.denied & ACTION_BIT(ACTION_DESCRIBE));
}
