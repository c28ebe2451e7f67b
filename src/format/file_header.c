#include "format/file_header.h"

#include "base/bytes.h"
#include "base/crc32c.h"

enum { MAGIC_SIZE = 8, AT_VERSION = 8, AT_CHECKSUM = 12 };

static const char *const magics[] = {
    [FILE_NODE] = "LEATNODE",     [FILE_JOURNAL] = "LEATJRNL", [FILE_CHECKPOINT] = "LEATCKPT",
    [FILE_METADATA] = "LEATMETA", [FILE_SEGMENT] = "LEATSEGM", [FILE_INDEX] = "LEATINDX",
    [FILE_PACK] = "LEATPACK",     [FILE_BACKUP] = "LEATBKUP",
};

static uint32_t checksum_of(const char *header)
{
    return crc32c(0, (struct slice){header, AT_CHECKSUM});
}

void file_header_put(char out[FILE_HEADER_SIZE], enum file_kind kind)
{
    memcpy(out, magics[kind], MAGIC_SIZE);
    put_u32(out + AT_VERSION, FORMAT_VERSION);
    put_u32(out + AT_CHECKSUM, checksum_of(out));
}

enum file_header_result file_header_check(struct slice file, enum file_kind kind, uint32_t *version)
{
    if (file.size < FILE_HEADER_SIZE || memcmp(file.data, magics[kind], MAGIC_SIZE) != 0)
        return FILE_HEADER_DAMAGED;
    *version = get_u32(file.data + AT_VERSION);
    bool intact = get_u32(file.data + AT_CHECKSUM) == checksum_of(file.data);
    /* The node file speaks for the whole directory, so there a doubt is a refusal. Elsewhere a
     * flipped bit in the version is damage like any other. */
    if (*version > FORMAT_VERSION && (intact || kind == FILE_NODE))
        return FILE_HEADER_NEWER;
    return intact ? FILE_HEADER_OK : FILE_HEADER_DAMAGED;
}
