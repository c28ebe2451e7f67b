#include "sim/files.h"

#include "base/bytes.h"

/* The most that precedes a batch's first payload, and follows its last. */
#define FRAMING_BYTES 96

typedef ARRAY(struct path) path_list;

static path_list list_files(struct world *world, const char *part)
{
    struct buffer names = {0};
    path_list paths = {0};
    sim_disk_list_files(world->machine.disk, &names);
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        const char *path = slice_cut(&rest, '\0').data;
        if (strstr(path, part))
            *ARRAY_PUSH(&paths) = layout_path("%s", path);
    }
    buffer_free(&names);
    return paths;
}

bool files_pick(struct world *world, const char *part, struct stored_file *file)
{
    path_list paths = list_files(world, part);
    *file = (struct stored_file){0};
    if (paths.count) {
        file->path = paths.items[world_draw(world, paths.count)];
        sim_disk_read_file(world->machine.disk, file->path.text, &file->content);
    }
    free(paths.items);
    return paths.count > 0;
}

bool files_find_payload(struct world *world, const char *part, uint64_t serial, struct path *path,
                        size_t *position)
{
    path_list paths = list_files(world, part);
    struct slice payload = ledger_record(&world->ledger, serial).payload;
    struct topic_id_text topic =
        topic_id_format(ledger_message(&world->ledger, serial)->topic->config.id);
    struct buffer content = {0};
    const char *found = NULL;
    for (size_t i = 0; i < paths.count && !found; i++) {
        *path = paths.items[i];
        /* Other topics' folders may hold copies. */
        if (!strstr(path->text, ".journal") && !strstr(path->text, topic.digits))
            continue;
        sim_disk_read_file(world->machine.disk, path->text, &content);
        found = memmem(buffer_text(&content), content.size, payload.data, payload.size);
        *position = found ? (size_t)(found - content.data) : 0;
    }
    buffer_free(&content);
    free(paths.items);
    return found != NULL;
}

static void excuse_batch(struct ledger *ledger, uint64_t batch)
{
    for (uint64_t serial = batch;
         serial <= ledger->messages.count && ledger_message(ledger, serial)->batch == batch;
         serial++)
        ledger_message(ledger, serial)->excused = true;
}

void files_excuse(struct world *world, const struct stored_file *file, size_t position, size_t size)
{
    struct slice content = buffer_slice(&file->content);
    for (size_t at = 0; at + LEDGER_PAYLOAD_MIN <= content.size; at++) {
        uint64_t serial = ledger_serial_of(slice_after(content, at));
        if (serial == 0 || serial > world->ledger.messages.count)
            continue;
        const struct ledger_message *message = ledger_message(&world->ledger, serial);
        if (at < position + size + FRAMING_BYTES && position < at + message->size + FRAMING_BYTES)
            excuse_batch(&world->ledger, message->batch);
    }
}

void files_delete_all(struct world *world, const char *part)
{
    path_list paths = list_files(world, part);
    ARRAY_EACH (path, &paths)
        sim_disk_delete(world->machine.disk, path->text);
    free(paths.items);
}
