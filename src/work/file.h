/* file.h: reads a whole file that a user names. It blocks. */
#ifndef LEAT_WORK_FILE_H
#define LEAT_WORK_FILE_H
#include "base/buffer.h"
#include "base/error.h"

/* Both fill the empty `out`. More than `size_max` is an error. */
bool file_read_path(const char *path, size_t size_max, struct buffer *out, struct error *error);
/* `name` is for the error. */
bool file_read_to_end(int fd, const char *name, size_t size_max, struct buffer *out,
                      struct error *error);
#endif
