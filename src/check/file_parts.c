#include "check/file_parts.h"

bool file_part_read(struct disk *disk, const char *path, uint64_t position, char *bytes,
                    size_t size)
{
    struct file file;
    if (!disk_open(disk, path, FS_READ, &file))
        return false;
    bool ok = disk_read(disk, &file, position, bytes, size);
    disk_close(disk, &file);
    return ok;
}

bool file_part_check_header(struct disk *disk, const char *path, enum file_kind kind,
                            bool *is_sound)
{
    char bytes[FILE_HEADER_SIZE];
    struct slice header = {bytes, sizeof bytes};
    uint32_t version;
    if (!file_part_read(disk, path, 0, bytes, sizeof bytes))
        return false;
    *is_sound = file_header_check(header, kind, &version) == FILE_HEADER_OK;
    return disk_check_version(disk, path, kind, header);
}

bool file_part_write_header(struct disk *disk, const char *path, enum file_kind kind)
{
    char header[FILE_HEADER_SIZE];
    file_header_put(header, kind);
    return disk_write_synced(disk, path, 0, (struct slice){header, sizeof header});
}
