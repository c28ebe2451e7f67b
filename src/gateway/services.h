/* services.h: what an owner does for other nodes' gateways. Each stands in the file that asks. */
#ifndef LEAT_GATEWAY_SERVICES_H
#define LEAT_GATEWAY_SERVICES_H
#include "gateway/gateway.h"

typedef bool service(void *gateway, const struct rpc_request *request);

service serve_parcel;
service serve_claim;
service serve_token;
service serve_settle;
service serve_replay;
service serve_survey;
service serve_skip;
service serve_task;
#endif
