#include "analyzer/lint/paths.h"

#include "common/files.h"
#include "common/map.h"
#include "common/nvcc_flags.h"

#include <fts.h>
#include <string.h>

// Plain C++ files and headers count only if they show a sign of CUDA.
static bool is_cuda_source(const char *path) {
  static const char *const signs[] = {"__global__", "__device__", "cudaLaunch"};
  if (!has_source_suffix(path))
    return false;
  bool is_cuda = !strncmp(strrchr(path, '.'), ".cu", strlen(".cu"));
  Arena scratch = {0};
  const char *text = is_cuda ? NULL : read_file(&scratch, path, NULL);
  for (size_t i = 0; text && i < COUNT_OF(signs); i++)
    is_cuda = is_cuda || strstr(text, signs[i]);
  arena_free(&scratch);
  return is_cuda;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

// What cannot be read is listed too, so that it fails by name and the rest is still linted.
static Strings walk(Arena *arena, const char *path) {
  Strings found = {0};
  FTS *tree = fts_open((char *[]){arena_strdup(arena, path), NULL}, FTS_LOGICAL, by_name);
  for (FTSENT *entry; tree && (entry = fts_read(tree));) {
    bool is_given = entry->fts_level == FTS_ROOTLEVEL;
    if (!is_given && *entry->fts_name == '.')
      fts_set(tree, entry, FTS_SKIP);
    else if (entry->fts_info == FTS_DNR ||
             (is_given ? entry->fts_info != FTS_D && entry->fts_info != FTS_DP
                       : entry->fts_info == FTS_F && is_cuda_source(entry->fts_path)))
      PUSH(arena, found, arena_strdup(arena, entry->fts_path));
  }
  if (tree)
    fts_close(tree);
  return found;
}

const char *find_sources(Arena *arena, Strings paths, Strings *sources) {
  Map seen = {0};
  const char *empty = NULL;
  EACH (path, paths) {
    Strings found = walk(arena, *path);
    empty = found.count ? empty : *path;
    EACH (source, found) {
      const char *key = resolved_path(arena, *source);
      void **slot = map_slot(arena, &seen, key, strlen(key));
      if (!*slot)
        PUSH(arena, *sources, *source);
      *slot = sources;
    }
  }
  if (!paths.count)
    return "no files to lint; see cudalint --help";
  return sources->count
             ? NULL
             : arena_printf(arena, "there are no CUDA sources (.cu, .cuh) in '%s'", empty);
}
