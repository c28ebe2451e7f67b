#include "meta/command.h"

#include "format/codec.h"
#include "format/file_header.h"

static void code_command(struct codec *codec, struct meta_command *command, struct slice *name)
{
    codec_below(codec, FORMAT_VERSION, FORMAT_VERSION + 1);
    command->kind = codec_below(codec, command->kind, META_COMMAND_KIND_COUNT);
    codec_id(codec, &command->topic.id);
    codec_number(codec, &command->topic.created_at_ms);
    codec_bytes(codec, name);
    command->mask = codec_below(codec, command->mask, META_ALL_SETTINGS + 1);
    for (unsigned setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (command->mask & 1U << setting)
            codec_number(codec, &command->topic.settings[setting]);
    }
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
    if (codec.failed || name.size > TOPIC_NAME_MAX || partitions > TOPIC_PARTITIONS_MAX ||
        (command->kind == META_CREATE_TOPIC && partitions == 0))
        return false;
    memcpy(command->topic.name, name.data, name.size);
    return true;
}
