#ifndef CUDALINT_BASE_FILES_H
#define CUDALINT_BASE_FILES_H

#include "common/base/arena.h"

// The whole file, followed by a NUL that `size` does not count; NULL with errno set on failure.
char *read_file(Arena *arena, const char *path, size_t *size);
// The same, but fails with EFBIG past `limit` bytes.
char *read_file_within(Arena *arena, const char *path, size_t limit, size_t *size);
const char *without_byte_order_mark(const char *text);
// The start of the next line, after LF, CRLF or CR; NULL on the last.
const char *next_line(const char *text);
// Replaces the file in one step, and keeps its mode and owner. False, with errno set, on failure.
bool replace_file(Arena *arena, const char *path, const void *bytes, size_t size);
bool exists(const char *path);
bool is_folder(const char *path);
// A device, a pipe or a socket, whose reading may never end.
bool is_special_file(const char *path);
// Absolute and without links, as far as it exists.
const char *resolved_path(Arena *arena, const char *path);
const char *folder_of(Arena *arena, const char *path);
// What follows `folder` in the path, or the whole path if it lies elsewhere. Both are resolved.
const char *path_within(const char *folder, const char *path);
bool lies_within(const char *folder, const char *path);
// The shortest way to name `path`, which starts at `folder`, from the working directory.
const char *path_from(Arena *arena, const char *folder, const char *path);
// The nearest folder from this resolved one upward that has `name`, or NULL.
const char *folder_holding(Arena *arena, const char *folder, const char *name);
const char *repository_root(Arena *arena, const char *folder);
// One of our own programs or libraries: beside this one in a build, in lib/cudalint once installed.
const char *own_file(Arena *arena, const char *name);
// For a variable of the environment in the form of PATH.
Strings folders_in_variable(Arena *arena, const char *name);
const char *escaped_for_glob(Arena *arena, const char *path);
// The pattern may have braces.
Strings paths_matching(Arena *arena, const char *pattern);
// The root of the CUDA Toolkit (the folder above include/cuda_runtime.h), or NULL.
const char *find_toolkit(Arena *arena);

#endif
