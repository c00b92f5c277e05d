// compile_commands.json.
#ifndef CUDALINT_DATABASE_H
#define CUDALINT_DATABASE_H

#include "common/map.h"
#include "common/nvcc_flags.h"

typedef struct {
  const char *path; // Resolved.
  bool is_cuda;     // It is compiled as CUDA, whatever its suffix.
  VEC(FlagLine) lines;
} Compiled;

typedef struct {
  VEC(Compiled *) files;
  Map by_path;
} Database;

// `path` is the file or its folder. Returns NULL, or what is wrong.
const char *read_database(Arena *arena, const char *path, Database *database);
// The file's own entry, or for a header or a new file that of its nearest neighbour; may be NULL.
const Compiled *entry_for(Arena *arena, const Database *database, const char *path);

#endif
