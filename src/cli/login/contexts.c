#include "cli/login/contexts.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#include "cli/client/call.h"
#include "cli/client/document.h"
#include "cli/login/user_folder.h"
#include "cli/render/render.h"
#include "cli/terminal/input.h"
#include "server/settings.h"

#define FILE_NAME "contexts.json"
#define LOCK_NAME "contexts.lock"
#define FILE_SIZE_MAX MIB

/* Overwrites `path`. False if there is no home to look in. */
static bool find_directory(struct buffer *path, const char *program)
{
    const char *given = settings_variable(environ, "CONFIG_DIR", NULL);
    path->size = 0;
    if (given) {
        buffer_put_text(path, given);
        return true;
    }
    if (!user_folder(path, "XDG_CONFIG_HOME", ".config"))
        return false;
    buffer_printf(path, "/%s", program);
    return true;
}

static bool find_file(struct buffer *path, const char *program)
{
    if (!find_directory(path, program))
        return false;
    buffer_put_text(path, "/" FILE_NAME);
    return access(buffer_text(path), F_OK) == 0;
}

/* jansson's errors quote the text, and with it the passwords. */
static bool load(struct contexts *contexts, const char *path, struct error *error)
{
    struct buffer text = {0};
    struct slice value;
    bool ok = input_read_file(path, FILE_SIZE_MAX, &text, error) &&
              input_check_json(buffer_slice(&text), path, &value, error);
    if (ok)
        contexts->document = json_loadb(value.data, value.size, 0, NULL);
    buffer_free(&text);
    const json_t *entries = json_object_get(contexts->document, "contexts");
    if (ok && !(json_is_object(contexts->document) &&
                (!entries || json_is_null(entries) || json_is_object(entries))))
        return error_set(error, "%s does not hold contexts; mend it, or remove it", path);
    return ok;
}

static bool read_document(struct contexts *contexts, struct error *error)
{
    struct buffer path = {0};
    bool ok = true;
    if (find_file(&path, "leat") || find_file(&path, "narad"))
        ok = load(contexts, buffer_text(&path), error);
    else
        contexts->document = json_pack("{s:s}", "current", "");
    buffer_free(&path);
    if (ok && !json_is_object(json_object_get(contexts->document, "contexts")))
        json_object_set_new(contexts->document, "contexts", json_object());
    contexts->entries = json_object_get(contexts->document, "contexts");
    return ok;
}

bool contexts_read(struct contexts *contexts, struct error *error)
{
    *contexts = (struct contexts){.lock.handle = -1};
    return read_document(contexts, error);
}

static bool fail_on_disk(struct contexts *contexts, struct error *error)
{
    return error_set(error, "cannot save the contexts in %s: %s", buffer_text(&contexts->directory),
                     contexts->disk.error.text);
}

bool contexts_open_for_change(struct contexts *contexts, struct error *error)
{
    *contexts = (struct contexts){.lock.handle = -1};
    if (!find_directory(&contexts->directory, "leat"))
        return error_set(error, "there is no place for contexts: set HOME or LEAT_CONFIG_DIR");
    contexts->disk.fs = fs_posix_open(buffer_text(&contexts->directory), error);
    if (!contexts->disk.fs)
        return false;
    if (!disk_open(&contexts->disk, LOCK_NAME, FS_WRITE | FS_CREATE, &contexts->lock))
        return fail_on_disk(contexts, error);
    if (flock(contexts->lock.handle, LOCK_EX) != 0)
        return error_set_system(error, errno, "cannot lock %s/" LOCK_NAME,
                                buffer_text(&contexts->directory));
    return read_document(contexts, error);
}

bool contexts_save(struct contexts *contexts, struct error *error)
{
    struct buffer text = {0};
    render_json(&text, contexts->document);
    bool ok = text.size > FILE_SIZE_MAX
                  ? error_set(error, "the contexts would take over %zu bytes", FILE_SIZE_MAX)
                  : disk_replace(&contexts->disk, LAYOUT_ROOT, FILE_NAME, buffer_slice(&text)) ||
                        fail_on_disk(contexts, error);
    buffer_free(&text);
    return ok;
}

void contexts_close(struct contexts *contexts)
{
    if (contexts->lock.handle >= 0)
        disk_close(&contexts->disk, &contexts->lock);
    if (contexts->disk.fs)
        fs_posix_close(contexts->disk.fs);
    json_decref(contexts->document);
    buffer_free(&contexts->directory);
}

const char *contexts_current(const struct contexts *contexts)
{
    return document_text(contexts->document, "current");
}

static const json_t *find(const struct contexts *contexts, const char *name, struct error *error)
{
    const json_t *entry = json_object_get(contexts->entries, name);
    if (!entry)
        error_set(error, "unknown context \"%.64s\"; `leat ctx ls` lists them", name);
    return entry;
}

bool contexts_get(const struct contexts *contexts, const char *name, struct profile *profile,
                  struct error *error)
{
    const json_t *entry = find(contexts, name, error);
    if (!entry)
        return false;
    for (enum profile_field field = 0; field < PROFILE_FIELD_COUNT; field++)
        profile_offer(profile, field, document_text(entry, profile_names[field].key));
    struct buffer source = {0};
    buffer_printf(&source, "the context \"%.64s\"", name);
    bool ok = profile_settle(profile, buffer_text(&source), error);
    buffer_free(&source);
    return ok;
}

bool contexts_put(struct contexts *contexts, const char *name, const struct profile *profile,
                  struct error *error)
{
    json_t *entry = json_object();
    if (json_object_set_new(contexts->entries, name, entry) != 0)
        return error_set(error, "a context's name must be UTF-8");
    for (enum profile_field field = 0; field < PROFILE_FIELD_COUNT; field++) {
        const char *value = profile->values[field];
        if (value && json_object_set_new(entry, profile_names[field].key, json_string(value)) != 0)
            return error_set(error, "--%s must be UTF-8 to be saved", profile_names[field].flag);
    }
    return json_object_get(contexts->entries, contexts_current(contexts)) ||
           contexts_select(contexts, name, error);
}

bool contexts_select(struct contexts *contexts, const char *name, struct error *error)
{
    if (!find(contexts, name, error))
        return false;
    json_object_set_new(contexts->document, "current", json_string(name));
    return true;
}

/* No other takes its place: the next command must not reach a server that nobody chose. */
bool contexts_remove(struct contexts *contexts, const char *name, struct error *error)
{
    if (!find(contexts, name, error))
        return false;
    json_object_del(contexts->entries, name);
    if (strcmp(name, contexts_current(contexts)) == 0)
        json_object_set_new(contexts->document, "current", json_string(""));
    return true;
}
