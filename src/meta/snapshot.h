/* snapshot.h: describes a catalogue as the commands that rebuild it in an empty one. */
#ifndef LEAT_META_SNAPSHOT_H
#define LEAT_META_SNAPSHOT_H
#include "meta/catalogue.h"

typedef void snapshot_emit(void *context, const struct meta_command *command);

void snapshot_catalogue(const struct catalogue *catalogue, snapshot_emit *emit, void *context);
#endif
