/* meta_writer.h: puts what consensus must remember on disk, and keeps room for more. */
#ifndef LEAT_STORE_META_WRITER_H
#define LEAT_STORE_META_WRITER_H
#include "store/lane.h"
#include "store/meta_file.h"

struct meta_writer {
    struct lane lane;
    struct meta_file file;
    struct consensus_write write; /* Without records, the job only grows the file. */
    uint64_t disk_bytes;
    bool out_of_room;
};

void meta_writer_init(struct meta_writer *writer, struct store *store);
void meta_writer_poll(struct meta_writer *writer);
#endif
