#include "schema/schema.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "schema/checker.h"

#define READ_STEPS_PER_BYTE 3
#define READ_STEPS_PER_VALUE 15
#define LISTING_STEPS_MAX (STEPS_MAX / 10)

struct schema {
    atomic_size_t references;
    _Atomic(struct graph *) graph; /* NULL until it is compiled. */
    struct slice text;
};

/* `document` is valid JSON. */
static void put_compact(struct buffer *out, struct slice document)
{
    bool is_in_string = false;
    for (size_t i = 0; i < document.size; i++) {
        char c = document.data[i];
        if (is_in_string || (unsigned char)c > ' ')
            buffer_put_char(out, c);
        if (c == '\\')
            buffer_put_char(out, document.data[++i]);
        is_in_string ^= c == '"';
    }
}

struct schema *schema_vet(struct slice document, struct error *error)
{
    /* Text that is not JSON goes on as it is, for the compiler to say what is wrong. */
    struct buffer compact = {0};
    if (json_scan_is_valid(document, JSON_DEPTH_MAX)) {
        put_compact(&compact, document);
        document = buffer_slice(&compact);
    }
    struct schema *schema = schema_new(document);
    buffer_free(&compact);
    if (schema->text.size > SCHEMA_DOCUMENT_BYTES_MAX)
        error_set(error, "document has %zu bytes, and the limit is %zu (256 KiB)",
                  schema->text.size, SCHEMA_DOCUMENT_BYTES_MAX);
    else
        schema->graph = graph_compile(schema->text, error);
    if (schema->graph)
        return schema;
    schema_release(schema);
    return NULL;
}

struct schema *schema_new(struct slice text)
{
    struct schema *schema = NEW(struct schema);
    atomic_init(&schema->references, 1);
    schema->text = slice_copy(text);
    return schema;
}

struct schema *schema_retain(struct schema *schema)
{
    schema->references++;
    return schema;
}

void schema_release(struct schema *schema)
{
    if (!schema || --schema->references)
        return;
    graph_free(schema->graph);
    slice_free(schema->text);
    free(schema);
}

struct slice schema_text(const struct schema *schema)
{
    return schema->text;
}

size_t schema_memory_bytes(const struct schema *schema)
{
    const struct graph *graph = schema->graph;
    return sizeof *schema + schema->text.size + (graph ? graph->bytes : 0);
}

struct schema_checker *schema_checker_new(void)
{
    return NEW(struct schema_checker);
}

void schema_checker_free(struct schema_checker *checker)
{
    if (!checker)
        return;
    tape_free(&checker->tape);
    value_set_free(&checker->set);
    ARRAY_FREE(&checker->names.names);
    buffer_free(&checker->marks);
    free(checker);
}

static enum schema_verdict refuse(struct buffer *reason, const char *why)
{
    if (reason)
        buffer_put_text(reason, why);
    return SCHEMA_INVALID;
}

/* Applies the root within the pass's own `bound` and the caller's `*allowance`. It is undecided
 * only if the caller's ran out, so a verdict never depends on the allowance. */
static enum schema_verdict run_pass(struct schema_checker *checker, int64_t bound,
                                    uint64_t *allowance)
{
    int64_t granted = (int64_t)MIN(*allowance, (uint64_t)bound);
    checker->steps = granted;
    checker->is_nested_too_deep = false;
    bool is_valid = check_apply(&(struct visit){.checker = checker}, checker->graph->root,
                                checker->tape.values.items, NO_MARKS);
    *allowance -= (uint64_t)(granted - MAX(checker->steps, 0));
    if (checker->steps >= 0)
        return is_valid ? SCHEMA_VALID : SCHEMA_INVALID;
    return granted < bound ? SCHEMA_UNDECIDED : SCHEMA_INVALID;
}

static enum schema_verdict list_violations(struct schema_checker *checker, uint64_t *allowance,
                                           struct buffer *reason)
{
    size_t start = reason->size;
    checker->reason = reason;
    checker->reason_start = start;
    enum schema_verdict verdict = run_pass(checker, LISTING_STEPS_MAX, allowance);
    checker->reason = NULL;
    if (checker->steps < 0)
        reason->size = start;
    if (verdict == SCHEMA_UNDECIDED)
        return verdict;
    if (checker->steps < 0)
        return refuse(reason, "- at '': listing the violations would be too costly");
    reason->size =
        start + utf8_prefix(slice_after(buffer_slice(reason), start), SCHEMA_REASON_BYTES_MAX).size;
    return SCHEMA_INVALID;
}

static enum schema_verdict judge(const struct graph *graph, struct schema_checker *checker,
                                 struct slice payload, uint64_t *allowance, struct buffer *reason)
{
    if (*allowance < READ_STEPS_PER_BYTE * payload.size)
        return SCHEMA_UNDECIDED;
    *allowance -= READ_STEPS_PER_BYTE * payload.size;
    struct error error;
    const struct value *root =
        tape_read(&checker->tape, payload, SCHEMA_PAYLOAD_DEPTH_MAX, "payload", &error);
    *allowance -= MIN(*allowance, READ_STEPS_PER_VALUE * checker->tape.values.count);
    if (!root)
        return refuse(reason, error.text);

    checker->graph = graph;
    enum schema_verdict verdict = run_pass(checker, STEPS_MAX, allowance);
    if (verdict != SCHEMA_INVALID || !reason)
        return verdict;
    if (checker->is_nested_too_deep)
        return refuse(reason, "payload is too costly to check: it nests over 4096 subschemas");
    if (checker->steps < 0)
        return refuse(reason, "payload is too costly to check: it takes over a billion steps");
    return list_violations(checker, allowance, reason);
}

/* Threads may race to compile; the first to finish wins. */
static const struct graph *compiled(struct schema *schema, struct error *error)
{
    struct graph *graph = schema->graph;
    if (graph)
        return graph;
    struct graph *own = graph_compile(schema->text, error);
    if (atomic_compare_exchange_strong(&schema->graph, &graph, own))
        return own;
    graph_free(own);
    return graph;
}

bool schema_check(struct schema *schema, struct schema_checker *checker, struct slice payload,
                  struct buffer *reason)
{
    struct error error;
    const struct graph *graph = compiled(schema, &error);
    if (!graph) {
        if (reason)
            buffer_printf(reason, "the stored schema does not compile: %s", error.text);
        return false;
    }
    uint64_t allowance = UINT64_MAX;
    return judge(graph, checker, payload, &allowance, reason) == SCHEMA_VALID;
}

enum schema_verdict schema_check_quickly(struct schema *schema, struct schema_checker *checker,
                                         struct slice payload, uint64_t *steps,
                                         struct buffer *reason)
{
    const struct graph *graph = schema->graph;
    return graph ? judge(graph, checker, payload, steps, reason) : SCHEMA_UNDECIDED;
}
