/* message.h: the benchmark's message, a JSON object whose bytes follow from its number. */
#ifndef LEAT_LOAD_MESSAGE_H
#define LEAT_LOAD_MESSAGE_H
#include "base/slice.h"

#define MESSAGE_SIZE 256
#define MESSAGE_COUNT_MAX 10000000000

enum message_form {
    MESSAGE_TEXT,  /* Mostly one long string. */
    MESSAGE_ORDER, /* Ten fields of several types, for a schema to check. */
};

/* Writes message 0 into MESSAGE_SIZE bytes. */
void message_init(char *message, enum message_form form);
/* Turns one message into another, in place. */
void message_set_number(char *message, uint64_t number);
/* False unless `bytes` are exactly those of some message in that form. */
bool message_read(struct slice bytes, enum message_form form, uint64_t *number);
#endif
