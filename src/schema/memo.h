/* memo.h: a number_map that takes any key. That of a set is the sum of its members' mix_bits. */
#ifndef LEAT_SCHEMA_MEMO_H
#define LEAT_SCHEMA_MEMO_H
#include "base/mix.h"
#include "base/number_map.h"

/* The key's number, which starts as 0. The address holds until the next call. A schema's author
 * chooses keys, so the memo's own address salts their places: it must not move. */
static inline uint64_t *memo_at(struct number_map *memo, uint64_t key)
{
    uint64_t hash = mix_bits(key ^ mix_bits((uintptr_t)memo));
    return number_map_ensure(memo, hash ? hash : 1, 0);
}
#endif
