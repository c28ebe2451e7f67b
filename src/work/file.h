/* file.h: reads a whole file that a user names. It blocks. */
#ifndef LEAT_WORK_FILE_H
#define LEAT_WORK_FILE_H
#include "base/buffer.h"
#include "base/error.h"

/* Appends its content. The error does not name the file. */
bool file_read(const char *path, size_t bytes_max, struct buffer *content, struct error *error);
#endif
