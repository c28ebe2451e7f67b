/* utf8.h: UTF-8 as RFC 3629 has it: no overlong forms, no surrogates, nothing over U+10FFFF. */
#ifndef LEAT_BASE_UTF8_H
#define LEAT_BASE_UTF8_H
#include "base/slice.h"

/* The size of the character that starts `text`, or 0 if that is not a valid one. */
size_t utf8_character_size(struct slice text);
bool utf8_is_valid(struct slice text);
#endif
