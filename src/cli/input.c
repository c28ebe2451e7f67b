#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define READ_SIZE (64 * KIB)
#define LINE_SIZE_MAX (4 * KIB)

static bool read_all(int fd, const char *name, size_t size_max, struct buffer *out,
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

bool input_read_file(const char *path, size_t size_max, struct buffer *out, struct error *error)
{
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, "stdin", size_max, out, error);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set_system(error, errno, "cannot open %s", path);
    bool ok = read_all(fd, path, size_max, out, error);
    close(fd);
    return ok;
}

bool input_read_line(struct buffer *out, struct error *error)
{
    for (;;) {
        char c;
        ssize_t count = read(STDIN_FILENO, &c, 1);
        if (count < 0)
            return error_set_system(error, errno, "cannot read stdin");
        if (count == 0 || c == '\n')
            break;
        if (out->size == LINE_SIZE_MAX)
            return error_set(error, "the line on stdin is over %zu bytes", LINE_SIZE_MAX);
        buffer_put_char(out, c);
    }
    if (out->size && out->data[out->size - 1] == '\r')
        out->size--;
    return true;
}
