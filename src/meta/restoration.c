#include "meta/restoration.h"

#include <inttypes.h>

#include "meta/check.h"

bool restoration_takes(const struct meta_command *command)
{
    return !meta_command_is_about_member(command) && !meta_command_is_about_move(command) &&
           command->kind != META_DELETE_TOPIC && command->kind != META_SET_VERSION &&
           command->kind != META_RESTORE;
}

static const char *first_content(const struct catalogue *catalogue)
{
    const struct sorted_set *users = &catalogue->users.by_name;
    bool has_users =
        users->members.count > 1 ||
        (users->members.count && !((const struct user *)users->members.items[0])->config.is_root);
    return catalogue->by_id.members.count        ? "topics"
           : catalogue->namespaces.members.count ? "namespaces"
           : catalogue->remotes.count            ? "remotes"
           : catalogue->keyring.keys.count       ? "data keys"
           : has_users                           ? "users besides root"
                                                 : NULL;
}

bool restoration_check(const struct catalogue *catalogue, const struct restore_command *command,
                       struct meta_refusal *refusal)
{
    const struct restoration *current = &catalogue->restoration;
    struct meta_command inner;
    if (command->stage == RESTORE_RESUME)
        return true;
    if (current->backup_id && current->backup_id != command->backup_id)
        return meta_refuse(refusal, META_CONFLICT,
                           "finish that one, or start with empty data directories",
                           "another backup is being restored");
    if (command->stage == RESTORE_BEGIN)
        return current->backup_id || !first_content(catalogue) ||
               meta_refuse(refusal, META_CONFLICT,
                           "a backup is restored only into an empty cluster",
                           "the cluster is not empty: it has %s", first_content(catalogue));
    if (!current->backup_id)
        return meta_refuse(refusal, META_CONFLICT, "it has not begun, or has ended",
                           "no backup is being restored");
    if (command->step != current->step)
        return meta_refuse(refusal, META_CONFLICT, "run one restore at a time",
                           "the restore is at step %" PRIu64, current->step);
    if (command->inner.size == 0)
        return true;
    if (!meta_command_parse(command->inner, &inner) || !restoration_takes(&inner))
        return meta_refuse(refusal, META_INVALID, "",
                           "invalid argument: that is no part of a backup");
    if (check_command(catalogue, &inner, refusal) == META_OK)
        return true;
    refusal->result = META_CONFLICT;
    return false;
}

void restoration_apply(struct catalogue *catalogue, const struct restore_command *command)
{
    struct restoration *current = &catalogue->restoration;
    struct meta_command inner;
    const struct topic_config *topic;
    switch (command->stage) {
    case RESTORE_BEGIN:
        current->backup_id = command->backup_id;
        break;
    case RESTORE_STEP:
        if (meta_command_parse(command->inner, &inner))
            (void)catalogue_apply(catalogue, &inner, &topic);
        current->step++;
        break;
    case RESTORE_END:
        *current = (struct restoration){0};
        ARRAY_EACH (entry, &catalogue->by_id.members)
            catalogue_notify(catalogue, *entry);
        break;
    default:
        *current = (struct restoration){command->backup_id, command->step};
    }
}
