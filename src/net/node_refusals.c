#include "net/node_refusals.h"

#include "base/fnv.h"

void node_refusals_log(struct node_refusals *refusals, enum node_role role, const char *address,
                       const char *reason, uint64_t now_ms)
{
    struct node_refusal *recent = role == NODE_DIALLER ? refusals->dialled : refusals->accepted;
    uint32_t digest = fnv1a(fnv1a(FNV_OFFSET_BASIS, slice_of(address)), slice_of(reason));
    struct node_refusal *vacant = NULL;
    for (size_t i = 0; i < NODE_REFUSAL_LINES_MAX; i++) {
        if (recent[i].quiet_until_ms <= now_ms)
            vacant = &recent[i];
        else if (recent[i].digest == digest)
            return;
    }
    if (!vacant)
        return;
    *vacant = (struct node_refusal){digest, now_ms + NODE_REFUSAL_QUIET_MS};
    LOG(refusals->logger, WARN, role == NODE_DIALLER ? "refused by a node" : "refused a node",
        LOG_TEXT("addr", address), LOG_TEXT("reason", reason));
}
