/* check.h: whether the catalogue takes a command, and if not, why. */
#ifndef LEAT_META_CHECK_H
#define LEAT_META_CHECK_H
#include "meta/catalogue.h"

struct meta_refusal {
    enum meta_result result;
    struct error error; /* It starts with the words that clients match on. */
    const char *advice; /* Static. */
};

enum meta_result check_command(const struct catalogue *catalogue,
                               const struct meta_command *command, struct meta_refusal *refusal);

/* For the checks' own files. Each returns false with a refusal. */
PRINTF_LIKE(4)
bool check_refuse(struct meta_refusal *refusal, enum meta_result result, const char *advice,
                  const char *error, ...);
bool check_no_topic(struct meta_refusal *refusal);
bool check_delay(const struct topic_config *source, uint64_t retention_ms, uint64_t delay_ms,
                 struct meta_refusal *refusal);
bool check_cursor_count(uint64_t count, struct meta_refusal *refusal);
/* `child` is NULL for one that the command creates. */
bool check_attach(const struct catalogue *catalogue, const struct meta_command *command,
                  const struct topic_entry *child, struct meta_refusal *refusal);
bool check_route(const struct catalogue *catalogue, const struct meta_command *command,
                 struct meta_refusal *refusal);
#endif
