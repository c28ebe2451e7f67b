/* restoration.h: a backup on its way into an empty catalogue, one numbered step at a time. */
#ifndef LEAT_META_RESTORATION_H
#define LEAT_META_RESTORATION_H
#include "meta/catalogue.h"

bool restoration_check(const struct catalogue *catalogue, const struct restore_command *command,
                       struct meta_refusal *refusal);
void restoration_apply(struct catalogue *catalogue, const struct restore_command *command);
/* Whether a step may carry it. */
bool restoration_takes(const struct meta_command *command);

#endif
