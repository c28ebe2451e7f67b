/* command.h: a change to the catalogue, and its bytes in the Raft log.
 *
 *     | version | kind | topic id | created at | name | mask | a varint for each setting in the
 * mask
 */
#ifndef LEAT_META_COMMAND_H
#define LEAT_META_COMMAND_H
#include "base/buffer.h"
#include "model/topic_config.h"

#define META_ALL_SETTINGS ((1U << TOPIC_SETTING_COUNT) - 1)

/* Stored by number: add new ones at the end. */
enum meta_command_kind {
    META_CREATE_TOPIC,
    META_UPDATE_TOPIC,
    META_DELETE_TOPIC,
    META_COMMAND_KIND_COUNT,
};

/* It carries every default, id and time, so that applying it gives the same result anywhere. */
struct meta_command {
    enum meta_command_kind kind;
    struct topic_config topic; /* Update and delete name the topic by its id. */
    uint32_t mask;             /* Bit n: it sets setting n. A create sets all. */
};

void meta_command_put(struct buffer *out, const struct meta_command *command);
bool meta_command_parse(struct slice bytes, struct meta_command *command);
#endif
