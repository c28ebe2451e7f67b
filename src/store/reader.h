/* reader.h: runs one of the broker's cold reads at a time. */
#ifndef LEAT_STORE_READER_H
#define LEAT_STORE_READER_H
#include "broker/cold.h"
#include "store/lane.h"

struct reader {
    struct lane lane;
    struct cold_read *read;
    bool failed;
};

void reader_init(struct reader *reader, struct store *store);
void reader_poll(struct reader *reader);
#endif
