/* handlers.h: one function for each endpoint. */
#ifndef LEAT_API_HANDLERS_H
#define LEAT_API_HANDLERS_H
#include "api/endpoints.h"

void handle_produce(struct call *call, const struct request *request);
void handle_produce_batch(struct call *call, const struct request *request);
void handle_publish(struct call *call, const struct request *request);
void handle_consume(struct call *call, const struct request *request);
void handle_ack(struct call *call, const struct request *request);

void handle_list_topics(struct call *call, const struct request *request);
void handle_get_topic(struct call *call, const struct request *request);
void handle_create_topic(struct call *call, const struct request *request);
void handle_update_topic(struct call *call, const struct request *request);
void handle_delete_topic(struct call *call, const struct request *request);

void handle_list_children(struct call *call, const struct request *request);
void handle_attach(struct call *call, const struct request *request);
void handle_detach(struct call *call, const struct request *request);

void handle_list_routes(struct call *call, const struct request *request);
void handle_get_route(struct call *call, const struct request *request);
void handle_put_route(struct call *call, const struct request *request);
void handle_delete_route(struct call *call, const struct request *request);
void handle_pause_route(struct call *call, const struct request *request);
void handle_resume_route(struct call *call, const struct request *request);

void handle_get_mappings(struct call *call, const struct request *request);
void handle_put_mappings(struct call *call, const struct request *request);

void handle_health(struct call *call, const struct request *request);
void handle_readiness(struct call *call, const struct request *request);
void handle_metrics(struct call *call, const struct request *request);
#endif
