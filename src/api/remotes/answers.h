/* answers.h: which members have answered a round, and whether they are fit to hold remotes. */
#ifndef LEAT_API_REMOTES_ANSWERS_H
#define LEAT_API_REMOTES_ANSWERS_H
#include "api/call/round.h"

/* Refuses unless every member has answered, with security on. */
bool answers_require_all(struct call *call, const json_t *answers);
/* The names of those that have not answered. */
json_t *answers_silent(const json_t *answers);
/* Those, and the names of those that are not secure. */
json_t *answers_unfit(const json_t *answers);

#define ANSWERS_EACH(node, answer, answers) json_object_foreach((json_t *)(answers), node, answer)

#endif
