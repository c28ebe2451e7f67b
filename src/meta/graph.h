/* graph.h: the links between the catalogue's topics. */
#ifndef LEAT_META_GRAPH_H
#define LEAT_META_GRAPH_H
#include "meta/catalogue.h"

/* Attaches a child, or makes or replaces a route. The command has passed its check. */
void graph_put(struct catalogue *catalogue, const struct meta_command *command);
void graph_remove(struct catalogue *catalogue, struct link *link);
/* Tells the observer of each topic with a route whose earlier versions lead to one that is gone. */
void graph_lose_target(const struct catalogue *catalogue, uint64_t topic_id);

/* Whether the command's ports would close a cycle, with `replaced` (which may be NULL) gone. If so,
 * appends a shortest one as "a -> b -> a". */
bool graph_find_cycle(const struct catalogue *catalogue, const struct link_command *command,
                      const struct link *replaced, struct buffer *path);
#endif
