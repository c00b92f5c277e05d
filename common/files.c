#include "common/files.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *read_file(Arena *arena, const char *path, size_t *size) {
  FILE *file = fopen(path, "rbe");
  if (!file)
    return NULL;
  VEC(char) bytes = {0};
  do {
    bytes.items = vec_make_room(arena, bytes.items, bytes.count, &bytes.capacity, 1);
    bytes.count += fread(bytes.items + bytes.count, 1, bytes.capacity - bytes.count, file);
  } while (!ferror(file) && !feof(file));
  int error = ferror(file) ? errno : 0;
  fclose(file);
  errno = error;
  if (size)
    *size = bytes.count;
  return error ? NULL : bytes.items;
}

const char *without_byte_order_mark(const char *text) {
  static const char mark[] = "\xef\xbb\xbf";
  return strncmp(text, mark, strlen(mark)) ? text : text + strlen(mark);
}

const char *next_line(const char *text) {
  text += strcspn(text, "\r\n");
  return *text ? text + (text[0] == '\r' && text[1] == '\n' ? 2 : 1) : NULL;
}

const char *resolved_path(Arena *arena, const char *path) {
  char resolved[PATH_MAX];
  return realpath(path, resolved) ? arena_strdup(arena, resolved) : path;
}

const char *executable_folder(Arena *arena) {
  char path[PATH_MAX];
  return realpath("/proc/self/exe", path) ? arena_strdup(arena, dirname(path)) : ".";
}

static bool is_toolkit(Arena *arena, const char *root) {
  return root && *root && !access(arena_printf(arena, "%s/include/cuda_runtime.h", root), R_OK);
}

static const char *toolkit_of_nvcc_on_path(Arena *arena) {
  const char *search = getenv("PATH");
  char *rest = arena_strdup(arena, search ? search : "");
  for (const char *folder; (folder = strsep(&rest, ":"));) {
    char nvcc[PATH_MAX];
    if (!realpath(arena_printf(arena, "%s/nvcc", folder), nvcc))
      continue;
    const char *root = arena_strdup(arena, dirname(dirname(nvcc)));
    if (is_toolkit(arena, root))
      return root;
  }
  return NULL;
}

const char *find_toolkit(Arena *arena) {
  const char *candidates[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"),
                              toolkit_of_nvcc_on_path(arena), "/usr/local/cuda", "/opt/cuda"};
  for (size_t i = 0; i < COUNT_OF(candidates); i++)
    if (is_toolkit(arena, candidates[i]))
      return candidates[i];
  return NULL;
}
