#include "work/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define READ_SIZE (64 * KIB)

bool file_read_to_end(int fd, const char *name, size_t size_max, struct buffer *out,
                      struct error *error)
{
    while (out->size <= size_max) {
        ssize_t count = read(fd, buffer_reserve(out, READ_SIZE), READ_SIZE);
        if (count < 0)
            return error_set_system(error, errno, "cannot read %s", name);
        if (count == 0)
            return true;
        out->size += (size_t)count;
    }
    return error_set(error, "%s is too large: the limit is %zu bytes", name, size_max);
}

bool file_read_path(const char *path, size_t size_max, struct buffer *out, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set_system(error, errno, "cannot open %s", path);
    bool ok = file_read_to_end(fd, path, size_max, out, error);
    close(fd);
    return ok;
}
