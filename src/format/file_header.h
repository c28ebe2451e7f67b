/* file_header.h: how every file starts.
 *
 *     0       8         12         16
 *     | magic | version | checksum |
 */
#ifndef LEAT_FORMAT_FILE_HEADER_H
#define LEAT_FORMAT_FILE_HEADER_H
#include "base/slice.h"

#define FORMAT_VERSION 1U
#define FILE_HEADER_SIZE ((size_t)16)

enum file_kind {
    FILE_NODE,
    FILE_JOURNAL,
    FILE_CHECKPOINT,
    FILE_METADATA,
    FILE_SEGMENT,
    FILE_INDEX,
    FILE_PACK,
    FILE_BACKUP,
};

enum file_header_result { FILE_HEADER_OK, FILE_HEADER_DAMAGED, FILE_HEADER_NEWER };

void file_header_put(char out[FILE_HEADER_SIZE], enum file_kind kind);
/* Sets `version` for FILE_HEADER_NEWER. */
enum file_header_result file_header_check(struct slice file, enum file_kind kind,
                                          uint32_t *version);
#endif
