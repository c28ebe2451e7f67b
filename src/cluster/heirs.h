/* heirs.h: which leaders should yield, and to whom, so that each member leads its share. */
#ifndef LEAT_CLUSTER_HEIRS_H
#define LEAT_CLUSTER_HEIRS_H
#include "meta/catalogue.h"

/* Appends copy changes. They take leaderships off draining members, and bring the counts of the
 * `present` ones within one of each other, as far as the copies allow. */
void heirs_name(const struct catalogue *catalogue, const uint32_t *present, size_t present_count,
                struct buffer *changes);

#endif
