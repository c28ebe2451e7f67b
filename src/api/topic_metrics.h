/* topic_metrics.h: the metrics of each topic and partition. */
#ifndef LEAT_API_TOPIC_METRICS_H
#define LEAT_API_TOPIC_METRICS_H
#include "api/exposition.h"
#include "broker/broker.h"

void topic_metrics_put(struct exposition *exposition, const struct broker *broker);
#endif
