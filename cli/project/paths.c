#include "cli/project/paths.h"

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/nvcc/flags.h"
#include "common/report/sources.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

bool has_cuda_suffix(const char *path) {
  return !fnmatch("*.cu?(h)", path, FNM_EXTMATCH);
}

bool is_cuda_source(const char *path) {
  static const char *const signs[] = {"__global__", "__device__",      "cudaLaunch",
                                      "cuLaunch",   "cudaStream",      "CUstream",
                                      "CUDAStream", "cudaMemcpyAsync", "cudaMemsetAsync"};
  if (!has_source_suffix(path))
    return false;
  bool is_cuda = has_cuda_suffix(path);
  Arena scratch = {0};
  size_t size = 0, kept = 0;
  char *text = is_cuda || is_special_file(path)
                   ? NULL
                   : read_file_within(&scratch, path, (size_t)LARGEST_SOURCE_MIB << 20, &size);
  // Without its NULs a file in UTF-16 shows its signs too, and can then fail by name.
  for (size_t at = 0; text && at < size; at++)
    if (text[at])
      text[kept++] = text[at];
  for (size_t i = 0; text && i < COUNT_OF(signs); i++)
    is_cuda = is_cuda || memmem(text, kept, signs[i], strlen(signs[i]));
  arena_free(&scratch);
  return is_cuda;
}

size_t common_length(const char *a, const char *b) {
  size_t length = 0;
  while (a[length] && a[length] == b[length])
    length++;
  return length;
}

// A folder that cannot be read is listed too, so that it fails by name.
static void walk(Arena *arena, const char *folder, Strings *found) {
  FTS *tree = fts_open((char *[]){arena_strdup(arena, folder), NULL}, FTS_LOGICAL, NULL);
  for (FTSENT *entry; tree && (entry = fts_read(tree));) {
    if (entry->fts_level != FTS_ROOTLEVEL && *entry->fts_name == '.')
      fts_set(tree, entry, FTS_SKIP);
    else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_F)
      PUSH(arena, *found, arena_strdup(arena, entry->fts_path));
  }
  if (tree)
    fts_close(tree);
}

// git also names submodules, which are other projects, and files that were deleted. A repository's
// settings could have it start a file monitor, a hook, or a transport to fetch a missing object.
static void ask_git(Arena *arena, const char *folder, Strings *found) {
  const char *words[] = {
      "git", "--no-pager", "-c",       "core.fsmonitor=", "-c",       "core.hooksPath=/dev/null",
      "-C",  folder,       "ls-files", "--cached",        "--others", "--exclude-standard",
      "-z"};
  const char *settings[] = {"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="};
  Command command = {.words = {words, COUNT_OF(words), 0},
                     .environment = {settings, COUNT_OF(settings), 0},
                     .output_path = "/dev/null"};
  size_t size = 0;
  int status = 0;
  const char *names = capture_command(arena, command, "", &size, &status);
  const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
  for (size_t at = 0; names && !status && at < size; at += strlen(names + at) + 1) {
    const char *path = arena_printf(arena, "%s%s%s", folder, separator, names + at);
    if (exists(path) && !is_folder(path))
      PUSH(arena, *found, path);
  }
}

static int by_name(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Strings files_under(Arena *arena, const char *folder) {
  Strings found = {0};
  if (repository_root(arena, resolved_path(arena, folder)))
    ask_git(arena, folder, &found);
  // An ignored folder is meant when it is named.
  if (!found.count)
    walk(arena, folder, &found);
  if (found.count)
    qsort(found.items, found.count, sizeof *found.items, by_name);
  EACH (path, found)
    *path += strncmp(*path, "./", 2) ? 0 : 2;
  return found;
}
