#include "common/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *read_file(Arena *arena, const char *path, size_t *size) {
  return read_file_within(arena, path, SIZE_MAX, size);
}

char *read_file_within(Arena *arena, const char *path, size_t limit, size_t *size) {
  FILE *file = fopen(path, "rbe");
  if (!file)
    return NULL;
  struct stat status = {0};
  fstat(fileno(file), &status);
  size_t expected = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
  bool fits = expected <= limit;
  VEC(char) bytes = {.capacity = fits ? expected + 1 : 1};
  bytes.items = arena_alloc(arena, bytes.capacity);
  while (fits && !ferror(file) && !feof(file)) {
    bytes.items = vec_make_room(arena, bytes.items, bytes.count, &bytes.capacity, 1);
    bytes.count += fread(bytes.items + bytes.count, 1, bytes.capacity - bytes.count, file);
    fits = bytes.count <= limit;
  }
  int error = !fits ? EFBIG : ferror(file) ? errno : 0;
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

// Reading it sets it, so that is done before there are threads.
static mode_t creation_mask;

__attribute__((constructor)) static void read_creation_mask(void) {
  umask(creation_mask = umask(0));
}

bool replace_file(Arena *arena, const char *path, const void *bytes, size_t size) {
  path = resolved_path(arena, path);
  char *temporary = arena_printf(arena, "%s/.cudalint-XXXXXX", folder_of(arena, path));
  int descriptor = mkostemp(temporary, O_CLOEXEC);
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  if (!file)
    return false;
  struct stat old = {.st_mode = DEFFILEMODE & ~creation_mask};
  // Only root can give a file away, and anyone else keeps at least its group.
  if (!stat(path, &old) && fchown(descriptor, old.st_uid, old.st_gid))
    (void)!fchown(descriptor, (uid_t)-1, old.st_gid);
  bool is_written = !fchmod(descriptor, old.st_mode) && fwrite(bytes, 1, size, file) == size;
  if (!fclose(file) && is_written && !rename(temporary, path))
    return true;
  int error = errno;
  unlink(temporary);
  errno = error;
  return false;
}

bool exists(const char *path) {
  return !access(path, F_OK);
}

bool is_folder(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool is_special_file(const char *path) {
  struct stat status;
  return !stat(path, &status) && !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode);
}

const char *folder_of(Arena *arena, const char *path) {
  return dirname(arena_strdup(arena, path));
}

static const char *joined(Arena *arena, const char *folder, const char *name) {
  return arena_printf(arena, "%s/%s", strcmp(folder, "/") ? folder : "", name);
}

const char *resolved_path(Arena *arena, const char *path) {
  char resolved[PATH_MAX];
  if (realpath(path, resolved))
    return arena_strdup(arena, resolved);
  const char *folder = folder_of(arena, path);
  return !strcmp(folder, path)
             ? path
             : joined(arena, resolved_path(arena, folder), basename(arena_strdup(arena, path)));
}

const char *path_within(const char *folder, const char *path) {
  size_t length = strcmp(folder, "/") ? strlen(folder) : 0;
  if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
    return path;
  return path[length] && path[length + 1] ? path + length + 1 : ".";
}

bool lies_within(const char *folder, const char *path) {
  return *path_within(folder, path) != '/';
}

const char *path_from(Arena *arena, const char *folder, const char *path) {
  const char *here = resolved_path(arena, ".");
  path = resolved_path(arena, *path == '/' ? path : joined(arena, folder, path));
  return strcmp(here, "/") ? path_within(here, path) : path;
}

const char *folder_holding(Arena *arena, const char *folder, const char *name) {
  for (; !exists(joined(arena, folder, name)); folder = folder_of(arena, folder))
    if (!strcmp(folder, folder_of(arena, folder)))
      return NULL;
  return folder;
}

const char *repository_root(Arena *arena, const char *folder) {
  return folder_holding(arena, folder, ".git");
}

static const char *own_folder(Arena *arena) {
  return folder_of(arena, resolved_path(arena, "/proc/self/exe"));
}

const char *own_file(Arena *arena, const char *name) {
  const char *folder = own_folder(arena);
  const char *beside = joined(arena, folder, name);
  const char *installed = arena_printf(arena, "%s/../lib/cudalint/%s", folder, name);
  return exists(beside) || !exists(installed) ? beside : resolved_path(arena, installed);
}

static bool is_toolkit(Arena *arena, const char *root) {
  return root && *root && !access(arena_printf(arena, "%s/include/cuda_runtime.h", root), R_OK);
}

Strings folders_in_variable(Arena *arena, const char *name) {
  const char *value = getenv(name);
  char *rest = value && *value ? arena_strdup(arena, value) : NULL;
  Strings folders = {0};
  for (const char *folder; (folder = strsep(&rest, ":"));)
    PUSH(arena, folders, *folder ? folder : ".");
  return folders;
}

const char *escaped_for_glob(Arena *arena, const char *path) {
  char *copy = arena_alloc(arena, 2 * strlen(path) + 1);
  for (char *out = copy; *path; *out++ = *path++)
    if (strchr("*?[{},\\", *path))
      *out++ = '\\';
  return copy;
}

Strings paths_matching(Arena *arena, const char *pattern) {
  Strings paths = {0};
  glob_t matches = {0};
  glob(pattern, GLOB_BRACE, NULL, &matches);
  for (size_t i = 0; i < matches.gl_pathc; i++)
    PUSH(arena, paths, arena_strdup(arena, matches.gl_pathv[i]));
  globfree(&matches);
  return paths;
}

static const char *toolkit_of_nvcc_on_path(Arena *arena) {
  Strings folders = folders_in_variable(arena, "PATH");
  EACH (folder, folders) {
    const char *nvcc = resolved_path(arena, joined(arena, *folder, "nvcc"));
    const char *root = folder_of(arena, folder_of(arena, nvcc));
    if (exists(nvcc) && is_toolkit(arena, root))
      return root;
  }
  return NULL;
}

// What `pip install cudalint[cuda]` brings. PyTorch brings the same folder, but with no compiler.
static const char *toolkit_installed_with_us(Arena *arena) {
  Strings compilers = paths_matching(
      arena, arena_printf(arena, "%s/lib/python3*/{site,dist}-packages/nvidia/cu13/bin/nvcc",
                          escaped_for_glob(arena, folder_of(arena, own_folder(arena)))));
  return compilers.count ? folder_of(arena, folder_of(arena, compilers.items[0])) : NULL;
}

const char *find_toolkit(Arena *arena) {
  const char *candidates[] = {getenv("CUDA_HOME"),
                              getenv("CUDA_PATH"),
                              toolkit_of_nvcc_on_path(arena),
                              toolkit_installed_with_us(arena),
                              "/usr/local/cuda",
                              "/opt/cuda"};
  for (size_t i = 0; i < COUNT_OF(candidates); i++)
    if (is_toolkit(arena, candidates[i]))
      return candidates[i];
  return NULL;
}
