#include "cli/input.h"

#include <errno.h>
#include <unistd.h>

#include "work/file.h"

#define LINE_SIZE_MAX (4 * KIB)

bool input_read_file(const char *path, size_t size_max, struct buffer *out, struct error *error)
{
    return strcmp(path, "-") == 0 ? file_read_to_end(STDIN_FILENO, "stdin", size_max, out, error)
                                  : file_read_path(path, size_max, out, error);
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
