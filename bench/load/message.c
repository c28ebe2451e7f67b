#include "load/message.h"

#include "load/digits.h"

/* The number is at both ends, so that the halves of two messages do not make a third. The
 * last field is for a route to sort by: the number modulo KIND_COUNT. */
#define OPENING "{\"number\":\"0000000000\","
#define CLOSING ",\"again\":\"0000000000\",\"kind\":\"0\"}"
#define NUMBER_DIGITS 10
#define KIND_COUNT 3
#define NUMBER_AT (sizeof("{\"number\":\"") - 1)
#define AGAIN_AT (MESSAGE_SIZE - (sizeof("\",\"kind\":\"0\"}") - 1) - NUMBER_DIGITS)
#define KIND_AT (MESSAGE_SIZE - (sizeof("0\"}") - 1))

#define WORDS "The quick brown fox jumps over the lazy dog. "
#define FIRST_TEXT OPENING "\"text\":\"" WORDS WORDS WORDS WORDS "abcdefghijk\"" CLOSING
#define FIRST_ORDER                                                                                \
    OPENING "\"customer\":\"purchasing@example.com\",\"placed_at\":\"2026-03-14T09:26:53Z\","      \
            "\"status\":\"shipped\",\"quantity\":12,\"price\":149.95,\"gift\":false,"              \
            "\"note\":\"Please leave it at the side door, then ring the bell twice.\"" CLOSING
_Static_assert(sizeof(FIRST_TEXT) - 1 == MESSAGE_SIZE, "the text must fill the message");
_Static_assert(sizeof(FIRST_ORDER) - 1 == MESSAGE_SIZE, "the order must fill the message");

void message_init(char *message, enum message_form form)
{
    struct slice first = form == MESSAGE_ORDER ? SLICE(FIRST_ORDER) : SLICE(FIRST_TEXT);
    memcpy(message, first.data, first.size);
}

void message_set_number(char *message, uint64_t number)
{
    digits_write(message + NUMBER_AT, NUMBER_DIGITS, number);
    memcpy(message + AGAIN_AT, message + NUMBER_AT, NUMBER_DIGITS);
    digits_write(message + KIND_AT, 1, number % KIND_COUNT);
}

bool message_read(struct slice bytes, enum message_form form, uint64_t *number)
{
    int64_t claimed;
    if (bytes.size != MESSAGE_SIZE ||
        !slice_to_int64((struct slice){bytes.data + NUMBER_AT, NUMBER_DIGITS}, &claimed) ||
        claimed < 0)
        return false;

    char expected[MESSAGE_SIZE];
    *number = (uint64_t)claimed;
    message_init(expected, form);
    message_set_number(expected, *number);
    return memcmp(expected, bytes.data, MESSAGE_SIZE) == 0;
}
