/* toml_tree.h: a TOML document as a tree of values that know their lines. Only toml_tree.cpp knows
 * toml++, so this header is also C++. */
#ifndef LEAT_MANIFEST_TOML_TREE_H
#define LEAT_MANIFEST_TOML_TREE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum toml_kind {
    TOML_KIND_TABLE,
    TOML_KIND_ARRAY,
    TOML_KIND_STRING,
    TOML_KIND_INTEGER,
    TOML_KIND_FLOAT,
    TOML_KIND_BOOLEAN,
    TOML_KIND_TIME, /* A date, a time, or both. */
};

struct toml_place {
    uint32_t line; /* Both count from 1. */
    uint32_t column;
};

/* Terminated, though it may also hold NUL. */
struct toml_text {
    char *data;
    size_t size;
};

struct toml_value {
    enum toml_kind kind;
    bool may_lack_keys; /* A statement that may belong to this table could not be read. */
    struct toml_place place;
    const struct toml_value *parent;
    struct toml_text key; /* Of a table's member. */
    struct toml_text string;
    int64_t integer; /* Also a boolean, as 0 or 1. */
    double real;
    struct toml_value *items; /* A table's are in byte order of their keys. */
    size_t count;
};

struct toml_syntax_fault {
    struct toml_place place;
    char text[256];
};

/* NULL at the first fault. It recurses as deep as the text nests: see toml_outline.h. */
struct toml_value *toml_tree_parse(const char *text, size_t size, struct toml_syntax_fault *fault);
/* Takes NULL too. */
void toml_tree_free(struct toml_value *root);
#endif
