/* assert_same.h: compares values of the stored types, field by field. */
#ifndef LEAT_TESTS_ASSERT_SAME_H
#define LEAT_TESTS_ASSERT_SAME_H
#include "format/change.h"
#include "meta/catalogue.h"
#include "support/assert_slice.h"

void assert_same_record(const struct record *actual, const struct record *expected);
void assert_same_segment(const struct segment_summary *actual,
                         const struct segment_summary *expected);
void assert_same_change(const struct change *actual, const struct change *expected);
/* Either may be NULL. */
void assert_same_topic(const struct topic_config *actual, const struct topic_config *expected);
void assert_same_catalogue(const struct catalogue *actual, const struct catalogue *expected);
void assert_snapshot_rebuilds(const struct catalogue *catalogue);
/* `hex` has two digits for each byte. Its spaces are for the reader. */
void assert_hex(struct slice actual, const char *hex);
#endif
