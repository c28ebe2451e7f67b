/* pattern_model.h: a rough copy of a pattern's automaton, which RE2 does not show. It never
 * matches anything: it serves to tell what matching can cost. */
#ifndef LEAT_SCHEMA_PATTERN_MODEL_H
#define LEAT_SCHEMA_PATTERN_MODEL_H
#include "base/array.h"
#include "base/slice.h"

/* A bit for each ASCII character. The others share the bits of some rare controls. */
typedef unsigned __int128 symbol_set;

enum move { MOVE_READ, MOVE_FORK, MOVE_JUMP, MOVE_AT_START, MOVE_AT_END };

/* Distances are relative, so that a repeated part can be copied. */
struct instruction {
    symbol_set symbols;
    enum move move;
    int32_t to_target; /* A fork also goes on to the next. */
    int32_t to_twin;   /* Alternatives that start with plain text are read as one tree of prefixes,
                        * so an instruction and its twin count once. */
    bool is_literal;
};

struct pattern_model {
    ARRAY(struct instruction) program;
};

/* `source` is one that RE2 accepts. False if it is too large, too deep, or `*steps` run out. */
bool pattern_model_build(struct pattern_model *model, struct slice source, int64_t *steps);
#endif
