/* field.h: the parts of a message that a route looks at. One pass over a payload finds them all. */
#ifndef LEAT_ROUTING_FIELD_H
#define LEAT_ROUTING_FIELD_H
#include "format/record.h"
#include "routing/route_reader.h"

#define FIELDS_MAX 64
#define FIELD_BYTES_MAX 256
#define FIELD_DEPTH_MAX 16

enum field_origin { FIELD_PAYLOAD, FIELD_KEY, FIELD_SUBJECT, FIELD_HEADER };

struct field {
    enum field_origin origin;
    char *header;
};

/* The paths into the payload form a tree of steps. Bit n of a mask stands for field n. */
struct field_step {
    struct slice name;
    size_t index;                        /* The name as an array index, if it is one. */
    uint64_t ending;                     /* The field whose path ends here, if any. */
    uint64_t beyond;                     /* Those whose paths go on. */
    ARRAY(struct field_step *) members;  /* Every next step, by field_step_place. */
    ARRAY(struct field_step *) elements; /* Those that are indexes, in rising order. */
};

/* A zeroed one is empty. */
struct field_set {
    ARRAY(struct field) fields;
    struct field_step root;
};

/* One mention of a field. */
struct field_use {
    char *text; /* As written. NULL after a fault. The user frees it. */
    size_t number;
    bool is_text; /* It is never anything but a string. */
};

/* What a payload holds. */
struct field_findings {
    uint64_t found;
    struct slice sources[FIELDS_MAX]; /* Set only for those found. */
};

/* Adds the field that the member names, unless the set has it under any spelling. */
struct field_use field_read(struct route_reader *reader, struct route_member member,
                            struct field_set *set);
void field_set_free(struct field_set *set);
/* Whether `step` has a member called `name`. `place` is where that is, or belongs. */
bool field_step_place(const struct field_step *step, struct slice name, size_t *place);

/* Finds nothing in a payload that is not JSON. Of two members with one name, the last counts. */
void field_find(const struct field_set *set, struct slice payload, struct field_findings *findings,
                struct buffer *scratch);
/* It may point into `scratch`. */
struct scalar field_value(const struct field_set *set, size_t number, const struct record *record,
                          const struct field_findings *findings, struct buffer *scratch);
#endif
