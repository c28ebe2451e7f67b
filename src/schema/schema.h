/* schema.h: a JSON Schema, and checking payloads against it. docs/schemas.md has the rules.
 *
 * Work is counted in steps, never in time, so a verdict is the same wherever it is reached. The
 * core thread tries with a small allowance, and hands what that does not decide to a job. */
#ifndef LEAT_SCHEMA_SCHEMA_H
#define LEAT_SCHEMA_SCHEMA_H
#include "base/buffer.h"
#include "base/error.h"

#define SCHEMA_DOCUMENT_BYTES_MAX (256 * KIB)
#define SCHEMA_DOCUMENT_DEPTH_MAX 64
#define SCHEMA_PAYLOAD_DEPTH_MAX 256
#define SCHEMA_REASON_BYTES_MAX (2 * KIB)
/* About a quarter of a millisecond. */
#define SCHEMA_QUICK_STEPS ((uint64_t)250000)

/* It never changes, and any thread may use, retain or release it. */
struct schema;
/* Scratch memory for one check at a time. */
struct schema_checker;

enum schema_verdict { SCHEMA_VALID, SCHEMA_INVALID, SCHEMA_UNDECIDED };

/* Applies every rule for documents, and compiles it. Slow: not for the core thread. */
struct schema *schema_vet(struct slice document, struct error *error);
/* From the schema_text of one that was vetted. It only copies; the first full check compiles. */
struct schema *schema_new(struct slice text);
struct schema *schema_retain(struct schema *schema);
/* Takes NULL too. */
void schema_release(struct schema *schema);
/* The document without insignificant white space. */
struct slice schema_text(const struct schema *schema);
/* What it takes now, with all that its patterns may come to take. */
size_t schema_memory_bytes(const struct schema *schema);

struct schema_checker *schema_checker_new(void);
void schema_checker_free(struct schema_checker *checker);

/* The full check, which is bounded but may be slow: not for the core thread. A payload that would
 * cost more than the bound is invalid. On false, it appends "- at '/a': ..." lines to `reason`,
 * unless that is NULL. */
bool schema_check(struct schema *schema, struct schema_checker *checker, struct slice payload,
                  struct buffer *reason);
/* The same verdict and reason, or SCHEMA_UNDECIDED if the schema is not compiled yet or `*steps`
 * do not suffice. It takes what it spends off `*steps`. */
enum schema_verdict schema_check_quickly(struct schema *schema, struct schema_checker *checker,
                                         struct slice payload, uint64_t *steps,
                                         struct buffer *reason);
#endif
