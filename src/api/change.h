/* change.h: sends a command to the catalogue through consensus, and answers for a refusal. */
#ifndef LEAT_API_CHANGE_H
#define LEAT_API_CHANGE_H
#include "api/call.h"
#include "routing/fault.h"

/* Whether the catalogue would take it now. */
bool change_check(struct call *call, const struct meta_command *command);
/* Checks it and proposes it. The command is borrowed only for this call. */
void change_propose(struct call *call, const struct meta_command *command, change_reply *reply);
bool change_refuse_leaderless(struct call *call);
/* A change_reply that answers 204. */
void change_reply_empty(struct call *call, const struct meta_command *command,
                        const struct topic_config *topic);

/* Never 0. */
uint64_t change_new_id(struct call *call);

/* Keeps the first fault of a body that holds rules. Start with FIRST_FAULT. */
struct first_fault {
    struct fault_sink sink;
    size_t count;
    struct error error;
    struct error fix;
};
#define FIRST_FAULT                                                                                \
    {                                                                                              \
        .sink = { change_note_fault }                                                              \
    }
void change_note_fault(struct fault_sink *sink, const struct fault *fault);
bool change_refuse_fault(struct call *call, const struct first_fault *first);
#endif
