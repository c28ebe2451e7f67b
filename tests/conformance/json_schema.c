/* json_schema.c: runs the JSON Schema Test Suite, and prints the score for each draft.
 *
 * The cases that are refused on purpose are read from the manual's own table, and the scores must
 * be those in the manual, so that it cannot go stale. */
#include <glob.h>
#include <stdio.h>

#include "base/array.h"
#include "base/json_scan.h"
#include "schema/schema.h"

struct suite_draft {
    const char *folder;
    const char *name; /* In the manual. */
    const char *uri;
};

static const struct suite_draft drafts[] = {
    {"draft2020-12", "2020-12", "https://json-schema.org/draft/2020-12/schema"},
    {"draft2019-09", "2019-09", "https://json-schema.org/draft/2019-09/schema"},
    {"draft7", "07", "http://json-schema.org/draft-07/schema#"},
    {"draft6", "06", "http://json-schema.org/draft-06/schema#"},
    {"draft4", "04", "http://json-schema.org/draft-04/schema#"},
};

/* One draft of a row such as "| 07, 06 | `ref.json` | a group's description | why |". It covers a
 * schema that is refused. A description that starts with "…" covers instead the tests whose own
 * ends so, if their payload is refused. */
struct exception {
    struct slice draft;
    struct slice file;
    struct slice description;
    bool is_used;
};

struct run {
    ARRAY(struct exception) exceptions;
    struct schema_checker *checker;
    const struct suite_draft *draft;
    struct slice file;
    size_t passed;
    size_t excepted;
    size_t faults;
};

static bool read_file(const char *path, struct buffer *out)
{
    FILE *file = fopen(path, "rb");
    out->size = 0;
    for (size_t size = file != NULL; size; out->size += size)
        size = fread(buffer_reserve(out, 64 * KIB), 1, 64 * KIB, file);
    if (file && fclose(file) == 0)
        return true;
    perror(path);
    return false;
}

static void read_exceptions(struct run *run, struct slice manual)
{
    while (manual.size) {
        struct slice line = slice_cut(&manual, '\n');
        slice_cut(&line, '|');
        struct slice names = slice_cut(&line, '|');
        struct slice cell = slice_cut(&line, '|');
        struct slice description = slice_trim(slice_cut(&line, '|'));
        slice_cut(&cell, '`');
        struct slice file = slice_cut(&cell, '`');
        if (file.size < 5 || !slice_is(slice_after(file, file.size - 5), ".json"))
            continue;
        slice_cut(&description, '`');
        description = slice_cut(&description, '`');
        while (names.size)
            *ARRAY_PUSH(&run->exceptions) =
                (struct exception){slice_trim(slice_cut(&names, ',')), file, description, false};
    }
}

static bool covers(struct slice listed, struct slice description, bool is_of_test)
{
    if (!is_of_test || !slice_starts_with(listed, SLICE("…")))
        return !is_of_test && slice_equal(listed, description);
    struct slice end = slice_after(listed, strlen("…"));
    return description.size >= end.size &&
           slice_equal(slice_after(description, description.size - end.size), end);
}

static bool is_excepted(struct run *run, struct slice description, bool is_of_test)
{
    ARRAY_EACH (exception, &run->exceptions) {
        if (slice_is(exception->draft, run->draft->name) &&
            slice_equal(exception->file, run->file) &&
            covers(exception->description, description, is_of_test))
            return exception->is_used = true;
    }
    return false;
}

/* The source of a member's value. */
static struct slice member_of(struct slice object, const char *quoted_name)
{
    struct json_scanner scanner;
    struct slice name;
    struct slice value;
    json_scan_start(&scanner, object);
    if (json_scan_peek(&scanner) == JSON_KIND_OBJECT)
        for (json_scan_enter(&scanner); json_scan_next_member(&scanner, &name);)
            if (json_scan_value(&scanner, &value) && slice_is(name, quoted_name))
                return value;
    return (struct slice){0};
}

static struct slice description_of(struct slice object)
{
    struct slice quoted = member_of(object, "\"description\"");
    return quoted.size ? (struct slice){quoted.data + 1, quoted.size - 2} : quoted;
}

static struct json_scanner items_of(struct slice array)
{
    struct json_scanner scanner;
    json_scan_start(&scanner, array);
    if (json_scan_peek(&scanner) == JSON_KIND_ARRAY)
        json_scan_enter(&scanner);
    return scanner;
}

static bool next_item(struct json_scanner *scanner, struct slice *item)
{
    return json_scan_next_element(scanner) && json_scan_value(scanner, item);
}

/* In the suite, the folder names the draft. Of two `$schema`, the document's own counts. */
static struct schema *vet(const struct run *run, struct slice document, struct error *error)
{
    struct buffer text = {0};
    struct json_scanner scanner;
    struct slice name;
    json_scan_start(&scanner, document);
    if (json_scan_peek(&scanner) == JSON_KIND_OBJECT) {
        json_scan_enter(&scanner);
        buffer_printf(&text, "{\"$schema\":\"%s\"%s", run->draft->uri,
                      json_scan_next_member(&scanner, &name) ? "," : "");
        document = slice_after(document, 1);
    }
    buffer_put(&text, document);
    struct schema *schema = schema_vet(buffer_slice(&text), error);
    buffer_free(&text);
    return schema;
}

static void run_group(struct run *run, struct slice group)
{
    struct error error;
    struct buffer reason = {0};
    struct schema *schema = vet(run, member_of(group, "\"schema\""), &error);
    struct json_scanner tests = items_of(member_of(group, "\"tests\""));
    for (struct slice test; next_item(&tests, &test); reason.size = 0) {
        bool is_valid =
            schema && schema_check(schema, run->checker, member_of(test, "\"data\""), &reason);
        if (schema && is_valid == slice_is(member_of(test, "\"valid\""), "true")) {
            run->passed++;
        } else if (!is_valid &&
                   is_excepted(run, description_of(schema ? test : group), schema != NULL)) {
            run->excepted++;
        } else {
            run->faults++;
            printf("WRONG | %s | %.*s | %.*s | %.*s | %s\n", run->draft->name,
                   SLICE_PRINT(run->file), SLICE_PRINT(description_of(group)),
                   SLICE_PRINT(description_of(test)), schema ? buffer_text(&reason) : error.text);
        }
    }
    schema_release(schema);
    buffer_free(&reason);
}

static void run_files(struct run *run, const char *suite, const char *wildcard)
{
    struct buffer text = {0};
    glob_t found = {0};
    buffer_printf(&text, "%s/%s/%s", suite, run->draft->folder, wildcard);
    size_t folder_size = text.size - strlen(wildcard);
    if (glob(buffer_text(&text), 0, NULL, &found) != 0) {
        printf("MISSING %s\n", text.data);
        run->faults++;
    }
    for (size_t i = 0; i < found.gl_pathc; i++) {
        run->file = slice_of(found.gl_pathv[i] + folder_size);
        run->faults += !read_file(found.gl_pathv[i], &text);
        struct json_scanner groups = items_of(buffer_slice(&text));
        for (struct slice group; next_item(&groups, &group);)
            run_group(run, group);
        run->faults += !json_scan_finish(&groups);
    }
    globfree(&found);
    buffer_free(&text);
}

static void run_draft(struct run *run, const char *suite, const char *manual)
{
    size_t earlier_faults = run->faults;
    run->passed = run->excepted = 0;
    run_files(run, suite, "*.json");
    run_files(run, suite, "format/*.json");
    size_t wrong = run->faults - earlier_faults;
    printf("draft %-7s %4zu of %4zu pass, %3zu refused on purpose, %zu wrong\n", run->draft->name,
           run->passed, run->passed + run->excepted + wrong, run->excepted, wrong);

    struct buffer row = {0};
    buffer_printf(&row, "| %s | %zu | %zu | %zu |", run->draft->name,
                  run->passed + run->excepted + wrong, run->passed, run->excepted);
    if (!strstr(manual, buffer_text(&row))) {
        printf("STALE: the manual lacks the row %s\n", row.data);
        run->faults++;
    }
    buffer_free(&row);
}

int main(int argc, char **argv)
{
    struct buffer manual = {0};
    if (argc != 3 || !read_file(argv[2], &manual)) {
        puts("usage: json_schema_suite FOLDER_OF_THE_SUITE docs/schemas.md");
        buffer_free(&manual);
        return 2;
    }
    struct run run = {.checker = schema_checker_new()};
    read_exceptions(&run, slice_of(buffer_text(&manual)));
    for (run.draft = drafts; run.draft < drafts + COUNT_OF(drafts); run.draft++)
        run_draft(&run, argv[1], manual.data);
    ARRAY_EACH (exception, &run.exceptions) {
        if (!exception->is_used)
            printf("STALE: not refused in %.*s: %.*s: %.*s\n", SLICE_PRINT(exception->draft),
                   SLICE_PRINT(exception->file), SLICE_PRINT(exception->description));
        run.faults += !exception->is_used;
    }
    ARRAY_FREE(&run.exceptions);
    schema_checker_free(run.checker);
    buffer_free(&manual);
    return run.faults ? 1 : 0;
}
