#ifndef CUDALINT_FILES_H
#define CUDALINT_FILES_H

#include "common/arena.h"

// The whole file, followed by a NUL that `size` does not count; NULL with errno set on failure.
char *read_file(Arena *arena, const char *path, size_t *size);
const char *without_byte_order_mark(const char *text);
// The start of the next line, after LF, CRLF or CR; NULL on the last.
const char *next_line(const char *text);
// Absolute and without links; the path itself if it does not exist.
const char *resolved_path(Arena *arena, const char *path);
// The folder that holds the running executable.
const char *executable_folder(Arena *arena);
// The root of the CUDA Toolkit (the folder above include/cuda_runtime.h), or NULL.
const char *find_toolkit(Arena *arena);

#endif
