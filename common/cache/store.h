// The cache's folder. An entry is a list of strings under a key, and appears in one step, so that
// runs may share the folder and be killed at any time. Trouble with it only costs time.
#ifndef CUDALINT_CACHE_STORE_H
#define CUDALINT_CACHE_STORE_H

#include "common/base/embedded.h"
#include "common/base/map.h"

typedef struct {
  Arena *arena;
  const char *folder;
  const char *identity; // Part of every key: the version, and what steers clang.
  const char *build;    // Tells builds of one version apart.
  Map shared_inputs;    // What load_payload() found of entries that others refer to.
} Cache;

// NULL if there is no place for one. Entries hold only for these bundled headers, and results only
// for this build of the analysis.
Cache *open_cache(Arena *arena, const EmbeddedFile *bundled, const char *module);
const char *hash_of(Arena *arena, const void *bytes, size_t size);
// "" if it cannot be read.
const char *hash_of_file(Arena *arena, const char *path);
const char *key_of(Cache *cache, Strings parts);
const char *entry_path(Cache *cache, const char *key, const char *suffix);
// Empty if the entry is absent or damaged.
Strings load_entry(Cache *cache, const char *key);
void save_entry(Cache *cache, const char *key, Strings strings);
// False if the file is gone. Otherwise it becomes the last to be dropped.
bool keep_fresh(const char *path);
// Drops the files that were used least lately, until the rest fit the cap.
void trim_cache(Cache *cache);

#endif
