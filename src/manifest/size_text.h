/* size_text.h: numbers of bytes as people write them: 4096, 64KiB, 10GB. */
#ifndef LEAT_MANIFEST_SIZE_TEXT_H
#define LEAT_MANIFEST_SIZE_TEXT_H
#include "base/slice.h"

#define SIZE_TEXT_WANTED "a whole size such as 4096, 64KiB or 10MB"

/* Digits, and then a unit in either case or none. */
bool size_text_parse(struct slice text, int64_t *bytes);
#endif
