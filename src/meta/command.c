#include "meta/command.h"

#include "format/codec.h"
#include "format/file_header.h"

static void code_topic(struct codec *codec, struct meta_command *command, struct slice *name)
{
    codec_id(codec, &command->topic.id);
    codec_number(codec, &command->topic.created_at_ms);
    codec_bytes(codec, name);
    command->mask = codec_below(codec, command->mask, UINT32_MAX);
    codec->failed |= (command->mask & ~(META_ALL_SETTINGS | META_SUBJECTS)) != 0;
    for (unsigned setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (command->mask & 1U << setting)
            codec_number(codec, &command->topic.settings[setting]);
    }
    if (command->mask & META_SUBJECTS)
        codec_bytes(codec, &command->topic.subjects);
}

static void code_link(struct codec *codec, struct link_command *link)
{
    codec_number(codec, &link->source_id);
    codec_number(codec, &link->version_id);
    codec_bytes(codec, &link->name);
    codec_bytes(codec, &link->ports);
    codec_bytes(codec, &link->start_offsets);
    codec_bytes(codec, &link->spent_versions);
    link->paused = codec_below(codec, link->paused, 2);
    link->restores = codec_below(codec, link->restores, 2);
}

static void code_command(struct codec *codec, struct meta_command *command, struct slice *name)
{
    codec_below(codec, FORMAT_VERSION, FORMAT_VERSION + 1);
    command->kind = codec_below(codec, command->kind, META_COMMAND_KIND_COUNT);
    code_topic(codec, command, name);
    code_link(codec, &command->link);
    codec_bytes(codec, &command->rules);
}

void meta_command_put(struct buffer *out, const struct meta_command *command)
{
    struct meta_command fields = *command;
    struct slice name = slice_of(command->topic.name);
    code_command(&(struct codec){.out = out}, &fields, &name);
}

bool meta_command_parse(struct slice bytes, struct meta_command *command)
{
    struct codec codec = {.in = bytes};
    struct slice name = {0};
    *command = (struct meta_command){0};
    code_command(&codec, command, &name);
    uint64_t partitions = command->topic.settings[TOPIC_PARTITIONS];
    if (codec.failed || name.size > TOPIC_NAME_MAX || command->link.name.size > TOPIC_NAME_MAX ||
        partitions > TOPIC_PARTITIONS_MAX ||
        (command->kind == META_CREATE_TOPIC && (partitions == 0 || command->topic.id == 0)))
        return false;
    memcpy(command->topic.name, name.data, name.size);
    return true;
}

static void code_port(struct codec *codec, struct link_port *port)
{
    codec_id(codec, &port->id);
    codec_id(codec, &port->target_id);
    codec_number(codec, &port->delay_ms);
}

void link_command_put_port(struct buffer *list, struct link_port port)
{
    code_port(&(struct codec){.out = list}, &port);
}

void link_command_put_number(struct buffer *list, uint64_t number)
{
    codec_number(&(struct codec){.out = list}, &number);
}

bool link_command_take_port(struct slice *list, struct link_port *port)
{
    struct codec codec = {.in = *list};
    code_port(&codec, port);
    *list = codec.in;
    return !codec.failed;
}

bool link_command_take_number(struct slice *list, uint64_t *number)
{
    struct codec codec = {.in = *list};
    codec_number(&codec, number);
    *list = codec.in;
    return !codec.failed;
}

size_t link_command_port_count(const struct link_command *link)
{
    size_t count = 0;
    struct link_port port;
    for (struct slice rest = link->ports; link_command_take_port(&rest, &port);)
        count++;
    return count;
}
