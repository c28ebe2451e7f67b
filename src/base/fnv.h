/* fnv.h: 32-bit FNV-1a. Users rely on where it puts their keys, so it must never change. */
#ifndef LEAT_BASE_FNV_H
#define LEAT_BASE_FNV_H
#include "base/slice.h"

#define FNV_OFFSET_BASIS 2166136261U
#define FNV_PRIME 16777619U

/* Goes on from `hash`, which starts as FNV_OFFSET_BASIS. */
static inline uint32_t fnv1a(uint32_t hash, struct slice bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ (unsigned char)bytes.data[i]) * FNV_PRIME;
    return hash;
}
#endif
