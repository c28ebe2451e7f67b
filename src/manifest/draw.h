/* draw.h: shows a set-up's graph. */
#ifndef LEAT_MANIFEST_DRAW_H
#define LEAT_MANIFEST_DRAW_H
#include <jansson.h>

#include "manifest/setup.h"

/* An indented line for each child and each port. */
void draw_text(struct buffer *out, const struct setup *setup);
/* A Mermaid flowchart. */
void draw_mermaid(struct buffer *out, const struct setup *setup);
/* An array with an object for each child and each port. The caller releases it. */
json_t *draw_json(const struct setup *setup);
#endif
