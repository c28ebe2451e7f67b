#include "meta/members.h"

#include <inttypes.h>

#include "meta/placement.h"

static size_t index_from(const struct catalogue *catalogue, struct slice name)
{
    size_t index;
    ARRAY_SEARCH(index, &catalogue->members,
                 slice_compare(catalogue->members.items[index].name, name) < 0);
    return index;
}

static struct member *with_number(const struct catalogue *catalogue, uint32_t number)
{
    ARRAY_EACH (member, &catalogue->members) {
        if (member->number == number)
            return member;
    }
    return NULL;
}

static const struct member *unless_removed(const struct member *member)
{
    return member && !member->is_removed ? member : NULL;
}

const struct member *members_get(const struct catalogue *catalogue, uint32_t number)
{
    return unless_removed(with_number(catalogue, number));
}

const struct member *members_recall(const struct catalogue *catalogue, struct slice name)
{
    size_t index = index_from(catalogue, name);
    return index < catalogue->members.count &&
                   slice_equal(catalogue->members.items[index].name, name)
               ? &catalogue->members.items[index]
               : NULL;
}

const struct member *members_find(const struct catalogue *catalogue, struct slice name)
{
    return unless_removed(members_recall(catalogue, name));
}

size_t members_count(const struct catalogue *catalogue)
{
    size_t count = 0;
    MEMBERS_EACH (member, catalogue)
        count++;
    return count;
}

bool members_would_be_too_few(const struct catalogue *catalogue, const struct member *leaver)
{
    size_t staying = 0;
    MEMBERS_EACH (member, catalogue)
        staying += member != leaver && !member->is_draining;
    return staying < VOTERS_MIN && members_count(catalogue) >= VOTERS_MIN;
}

static bool check_put(const struct catalogue *catalogue, const struct meta_command *command,
                      struct meta_refusal *refusal)
{
    const struct member *given = &command->member;
    const struct member *known = with_number(catalogue, given->number);
    const struct member *namesake = members_recall(catalogue, given->name);
    if (!member_name_is_valid(given->name))
        return meta_refuse(refusal, META_INVALID, "", "that is no node's id");
    if (namesake && namesake != known && (known || !(command->mask & META_ADMITS)))
        return meta_refuse(refusal, META_CONFLICT, "", "another node has that id");
    /* A node that is alone may come back with another name and disk. */
    if (known && !namesake && known->log_id != given->log_id && catalogue->members.count > 1)
        return meta_refuse(refusal, META_CONFLICT, "", "another node has that number");
    if (known && !(command->mask & META_ADMITS) &&
        (known->is_removed || known->log_id != given->log_id))
        return meta_refuse(refusal, META_CONFLICT, "", "that node was removed or replaced");
    return unless_removed(known ? known : namesake) || given->is_removed ||
           members_count(catalogue) < MEMBERS_MAX ||
           meta_refuse(refusal, META_LIMIT, "", "a cluster has at most %d members", MEMBERS_MAX);
}

bool members_check(const struct catalogue *catalogue, const struct meta_command *command,
                   struct meta_refusal *refusal)
{
    if (command->kind == META_PUT_MEMBER)
        return check_put(catalogue, command, refusal);
    const struct member *member = members_get(catalogue, command->member.number);
    if (!member)
        return meta_refuse(refusal, META_ABSENT, "it has left meanwhile", "member not found");
    if (command->mask & META_DRAINING && command->member.is_draining &&
        members_would_be_too_few(catalogue, member))
        return meta_refuse(refusal, META_CONFLICT, "add a node first",
                           "fewer than %d voters would remain", VOTERS_MIN);
    if (!(command->mask & META_REMOVED))
        return true;
    struct member_load load = placement_load(catalogue, member->number);
    return (member->is_draining && member->drain_number == command->member.drain_number &&
            load.owned == 0 && load.followed == 0 && load.inbound == 0) ||
           meta_refuse(refusal, META_CONFLICT, "", "member is not drained");
}

bool members_check_version(const struct catalogue *catalogue, uint32_t version,
                           struct meta_refusal *refusal)
{
    if (version < catalogue->version)
        return meta_refuse(refusal, META_CONFLICT, "its formats may be in use already",
                           "the cluster is at version %" PRIu32 ", and cannot go back",
                           catalogue->version);
    MEMBERS_EACH (member, catalogue) {
        if (version > MAX(member->version_max, catalogue->version))
            return meta_refuse(refusal, META_CONFLICT, "upgrade every member first",
                               "\"%.*s\" cannot speak version %" PRIu32, SLICE_PRINT(member->name),
                               version);
    }
    return true;
}

static void free_member(const struct member *member)
{
    slice_free(member->name);
    slice_free(member->address);
    slice_free(member->url);
    slice_free(member->rack);
}

static void put(struct catalogue *catalogue, const struct meta_command *command)
{
    struct member member = command->member;
    struct member *known = with_number(catalogue, member.number);
    if (!known)
        known = (struct member *)members_recall(catalogue, member.name);
    bool is_same = !known || (known->log_id == member.log_id && known->number == member.number);
    uint32_t replaced = is_same ? 0 : known->number;
    if (known) {
        member.is_draining = known->is_draining && !known->is_removed;
        member.drain_number = known->drain_number;
        free_member(known);
        ARRAY_REMOVE(&catalogue->members, (size_t)(known - catalogue->members.items), 1);
    }
    member.name = slice_copy(member.name);
    member.address = slice_copy(member.address);
    member.url = slice_copy(member.url);
    member.rack = slice_copy(member.rack);
    size_t index = index_from(catalogue, member.name);
    ARRAY_OPEN(&catalogue->members, index);
    catalogue->members.items[index] = member;

    if (!catalogue->cluster_id)
        catalogue->cluster_id = command->cluster_id;
    placement_note_start(catalogue, member.number, replaced);
}

void members_apply(struct catalogue *catalogue, const struct meta_command *command)
{
    if (command->kind == META_PUT_MEMBER) {
        put(catalogue, command);
        return;
    }
    struct member *member = with_number(catalogue, command->member.number);
    /* That voids a takeover which rests on its death. */
    if (command->mask & META_DEAD && member->is_dead && !command->member.is_dead)
        placement_void_moves(catalogue, member->number);
    if (command->mask & META_DEAD)
        member->is_dead = command->member.is_dead;
    if (command->mask & META_DRAINING) {
        member->drain_number += command->member.is_draining && !member->is_draining;
        member->is_draining = command->member.is_draining;
    }
    if (command->mask & META_HINDRANCES)
        member->hindrances = command->member.hindrances;
    if (!member->is_draining)
        member->hindrances = 0;
    member->is_removed = command->mask & META_REMOVED;
}

void members_free(struct catalogue *catalogue)
{
    ARRAY_EACH (member, &catalogue->members)
        free_member(member);
    ARRAY_FREE(&catalogue->members);
}
