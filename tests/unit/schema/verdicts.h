/* verdicts.h: one-line assertions about documents and payloads. In the JSON that they take, an
 * apostrophe stands for a double quote. */
#ifndef LEAT_TESTS_SCHEMA_VERDICTS_H
#define LEAT_TESTS_SCHEMA_VERDICTS_H
#include <stdlib.h>

#include "schema/schema.h"
#include "support/unit.h"

#define DRAFT_04 "'$schema':'http://json-schema.org/draft-04/schema#'"
#define DRAFT_07 "'$schema':'http://json-schema.org/draft-07/schema#'"
#define DRAFT_2019 "'$schema':'https://json-schema.org/draft/2019-09/schema'"

/* The caller frees it with slice_free. */
static inline struct slice json_of(const char *text)
{
    char *copy = slice_duplicate(slice_of(text));
    for (char *at = copy; *at; at++)
        *at = (char)(*at == '\'' ? '"' : *at);
    return slice_of(copy);
}

static inline struct schema *try_vet(const char *document, struct error *error)
{
    struct slice text = json_of(document);
    struct schema *schema = schema_vet(text, error);
    slice_free(text);
    return schema;
}

static inline struct schema *vetted(const char *document)
{
    struct error error;
    struct schema *schema = try_vet(document, &error);
    if (!schema)
        fail_msg("%.300s was refused: %s", document, error.text);
    return schema;
}

static inline void assert_allowed(const char *document)
{
    schema_release(vetted(document));
}

static inline void assert_refused(const char *document, const char *words)
{
    struct error error;
    if (try_vet(document, &error))
        fail_msg("%.300s was allowed", document);
    else if (!strstr(error.text, words))
        fail_msg("%.300s was refused without \"%s\": %s", document, words, error.text);
}

/* `words` must be in the reason. NULL means that the payload is valid. */
static inline void assert_verdict(const char *document, const char *payload, const char *words)
{
    struct schema *schema = vetted(document);
    struct schema_checker *checker = schema_checker_new();
    struct slice text = json_of(payload);
    struct buffer reason = {0};
    bool is_valid = schema_check(schema, checker, text, &reason);
    if (is_valid != !words || (words && !strstr(buffer_text(&reason), words)))
        fail_msg("%.200s on %.200s gave: %s", document, payload,
                 is_valid ? "valid" : buffer_text(&reason));
    assert_true(reason.size <= SCHEMA_REASON_BYTES_MAX);
    buffer_free(&reason);
    slice_free(text);
    schema_checker_free(checker);
    schema_release(schema);
}

static inline void assert_valid(const char *document, const char *payload)
{
    assert_verdict(document, payload, NULL);
}

/* Appends `count` copies of `piece`, in which @ is the copy's number and + the next. */
static inline void put_copies(struct buffer *out, const char *piece, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (const char *at = piece; *at; at++)
            if (*at == '@' || *at == '+')
                buffer_put_decimal(out, i + (*at == '+'));
            else
                buffer_put_char(out, *at);
}

/* Fills `out` with `before`, the copies and `after`, and returns its text. */
static inline const char *repeated(struct buffer *out, const char *before, const char *piece,
                                   size_t count, const char *after)
{
    out->size = 0;
    buffer_put_text(out, before);
    put_copies(out, piece, count);
    buffer_put_text(out, after);
    return buffer_text(out);
}

static inline const char *nested(struct buffer *out, const char *opening, const char *middle,
                                 const char *closing, size_t depth)
{
    repeated(out, "", opening, depth, middle);
    put_copies(out, closing, depth);
    return buffer_text(out);
}
#endif
