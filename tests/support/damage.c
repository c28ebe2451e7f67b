#include "support/damage.h"

#include "base/memory.h"

#define WRONG_VALUES 255

/* NULL once `position` is past the end. */
static char *copy_for(struct damage *damage, size_t position, size_t size)
{
    free((void *)damage->bytes.data);
    if (position == damage->intact.size)
        return NULL;
    char *copy = memcpy(memory_alloc(size), damage->intact.data, size);
    damage->bytes = (struct slice){copy, size};
    damage->position = position;
    damage->step++;
    return copy;
}

bool damage_next_flip(struct damage *damage)
{
    size_t mask = 1 + damage->step % WRONG_VALUES;
    char *copy = copy_for(damage, damage->step / WRONG_VALUES, damage->intact.size);
    if (copy)
        copy[damage->position] = (char)(copy[damage->position] ^ mask);
    return copy != NULL;
}

bool damage_next_cut(struct damage *damage)
{
    return copy_for(damage, damage->step, damage->step) != NULL;
}
