/* topic_answer.h: reads what the server says of a topic. */
#ifndef LEAT_CLI_CLIENT_TOPIC_ANSWER_H
#define LEAT_CLI_CLIENT_TOPIC_ANSWER_H
#include "base/error.h"
#include "model/topic_config.h"

/* The number that stands for one of a topic's settings, or 0 if the server gave none. */
uint64_t topic_answer_setting(struct slice topic, enum topic_setting setting);
/* Whether it only stands for a child that lives on another cluster. */
bool topic_answer_is_stub(struct slice topic);
/* Finds the statistics of one of a described topic's partitions. */
bool topic_answer_partition(struct slice topic, int64_t index, struct slice *partition,
                            struct error *error);
/* Whether those statistics are real. If not, the error names the partition and its owner. */
bool topic_answer_is_available(struct slice partition, struct error *error);
#endif
