#include "base/crc32c.h"

#include <isa-l/crc.h>
#include <limits.h>

#include "base/bytes.h"
#include "base/invariant.h"

uint32_t crc32c(uint32_t seed, struct slice bytes)
{
    INVARIANT(bytes.size <= INT_MAX);
    /* ISA-L leaves the usual inversions to its caller, and does not write to the buffer. */
    return ~crc32_iscsi((unsigned char *)bytes.data, (int)bytes.size, ~seed);
}

uint32_t crc32c_number(uint32_t seed, uint64_t number)
{
    char bytes[sizeof number];
    put_u64(bytes, number);
    return crc32c(seed, (struct slice){bytes, sizeof bytes});
}
