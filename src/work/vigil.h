/* vigil.h: when the event loop should poll, and not sleep. A client that sends one message after
 * another makes it wake twice for each, which takes about as long as a fast disk's write. Nobody
 * else gains much from polling, so it must last only while there is such a client. */
#ifndef LEAT_WORK_VIGIL_H
#define LEAT_WORK_VIGIL_H
#include <stdbool.h>
#include <stdint.h>

#define VIGIL_WRITE_US_MAX 400
#define VIGIL_GAP_US_MAX 200 /* From the end of a write to the start of the next. */

/* Starts zeroed. */
struct vigil {
    unsigned score; /* Rises with each write that looks like that client's next. */
    bool is_writing;
    bool has_idled; /* No write was waiting behind the last. */
    bool was_quick;
    uint64_t since_us;  /* The start or the end of the last write. */
    uint64_t resume_us; /* Other threads need the core until then. */
};

void vigil_note_start(struct vigil *vigil, uint64_t now_us);
void vigil_note_end(struct vigil *vigil, uint64_t now_us);
/* Ask at the end of each pass of the loop. */
bool vigil_is_kept(struct vigil *vigil, uint64_t now_us);
/* The thread offered its core to others at `from_us`, and has it back. */
void vigil_note_yield(struct vigil *vigil, uint64_t from_us, uint64_t now_us);
#endif
