/* message.h: the benchmark's message, a JSON object whose bytes follow from its number. */
#ifndef LEAT_LOAD_MESSAGE_H
#define LEAT_LOAD_MESSAGE_H
#include "base/slice.h"

#define MESSAGE_SIZE 256
#define MESSAGE_COUNT_MAX 10000000000

/* Writes message 0 into MESSAGE_SIZE bytes. */
void message_init(char *message);
/* Turns one message into another, in place. */
void message_set_number(char *message, uint64_t number);
/* False unless `bytes` are exactly those of some message. */
bool message_read(struct slice bytes, uint64_t *number);
#endif
