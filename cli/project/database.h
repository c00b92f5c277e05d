// compile_commands.json.
#ifndef CUDALINT_PROJECT_DATABASE_H
#define CUDALINT_PROJECT_DATABASE_H

#include "common/base/map.h"
#include "common/nvcc/flags.h"

typedef struct {
  FlagLine line;
  bool is_cuda;
  const char *problem; // Why its flags cannot all be followed, as for HIP; or NULL.
} Entry;

typedef struct {
  const char *path; // Resolved.
  bool is_cuda;     // It is compiled as CUDA, whatever its suffix.
  VEC(Entry) entries;
} Compiled;

typedef struct {
  VEC(Compiled *) files;
  Map by_path;
} Database;

// `path` is the file or its folder.
const char *database_path(Arena *arena, const char *path);
// Returns NULL, or what is wrong with the whole.
const char *read_database(Arena *arena, const char *path, Database *database);
// The file's own entry, or for a header or a new file that of its nearest neighbour; may be NULL.
const Compiled *entry_for(Arena *arena, const Database *database, const char *path);

#endif
