/* crc32c.h: the checksum of every file. */
#ifndef LEAT_BASE_CRC32C_H
#define LEAT_BASE_CRC32C_H
#include "base/slice.h"

/* Continues the checksum `seed`, which is 0 for a fresh one. `bytes` is under 2 GiB. */
uint32_t crc32c(uint32_t seed, struct slice bytes);
/* Continues it over a number's eight little-endian bytes. This is how a checksum comes to cover
 * where its bytes belong. */
uint32_t crc32c_number(uint32_t seed, uint64_t number);
#endif
