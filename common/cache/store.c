#include "common/cache/store.h"

#include "common/base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { USUAL_CAP_MIB = 2048 };

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

static bool make_folders(Arena *arena, const char *path) {
  if (!exists(path) && make_folders(arena, folder_of(arena, path)))
    mkdir(path, S_IRWXU);
  return is_folder(path);
}

static const char *build_of(Arena *arena, const char *path) {
  struct stat status = {0};
  stat(path, &status);
  return arena_printf(arena, "%jd:%jd", (intmax_t)status.st_size, (intmax_t)status.st_mtime);
}

Cache *open_cache(Arena *arena, const EmbeddedFile *bundled, const char *module) {
  const char *base = setting("XDG_CACHE_HOME");
  if (*base != '/' && *setting("HOME") != '/')
    return NULL;
  Cache *cache = NEW(arena, Cache);
  cache->arena = arena;
  cache->folder = *base == '/' ? arena_printf(arena, "%s/cudalint", base)
                               : arena_printf(arena, "%s/.cache/cudalint", setting("HOME"));
  uint64_t headers = 0;
  for (const EmbeddedFile *file = bundled; file->name; file++)
    headers = XXH3_64bits_withSeed(file->text, file->size, headers);
  cache->identity = arena_printf(arena, CUDALINT_VERSION " %" PRIx64 " %s %s", headers,
                                 setting("CPATH"), setting("CPLUS_INCLUDE_PATH"));
  cache->build =
      arena_printf(arena, "%s %s", build_of(arena, "/proc/self/exe"), build_of(arena, module));
  return make_folders(arena, cache->folder) && !access(cache->folder, W_OK) ? cache : NULL;
}

const char *hash_of(Arena *arena, const void *bytes, size_t size) {
  XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return arena_printf(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

const char *hash_of_file(Arena *arena, const char *path) {
  struct stat status = {0};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return "";
  fstat(file, &status);
  size_t size = (size_t)status.st_size;
  void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED)
    return "";
  const char *hash = hash_of(arena, bytes, size);
  munmap(bytes, size);
  return hash;
}

// `head`, then each of the strings, each with its NUL.
static char *packed(Arena *arena, const char *head, Strings strings, size_t *size) {
  *size = strlen(head) + 1;
  EACH (string, strings)
    *size += strlen(*string) + 1;
  char *bytes = arena_alloc(arena, *size), *end = stpcpy(bytes, head) + 1;
  EACH (string, strings)
    end = stpcpy(end, *string) + 1;
  return bytes;
}

const char *key_of(Cache *cache, Strings parts) {
  size_t size = 0;
  const char *bytes = packed(cache->arena, cache->identity, parts, &size);
  return hash_of(cache->arena, bytes, size);
}

const char *entry_path(Cache *cache, const char *key, const char *suffix) {
  return arena_printf(cache->arena, "%s/%s%s", cache->folder, key, suffix);
}

bool keep_fresh(const char *path) {
  return !utimensat(AT_FDCWD, path, NULL, 0);
}

// The file starts with a checksum of the rest.
Strings load_entry(Cache *cache, const char *key) {
  const char *path = entry_path(cache, key, "");
  size_t size = 0;
  const char *bytes = read_file(cache->arena, path, &size);
  Strings strings = {0};
  for (size_t at = bytes ? strlen(bytes) + 1 : size; at < size; at += strlen(bytes + at) + 1)
    PUSH(cache->arena, strings, bytes + at);
  return bytes && !strcmp(bytes, key_of(cache, strings)) && keep_fresh(path) ? strings
                                                                             : (Strings){0};
}

void save_entry(Cache *cache, const char *key, Strings strings) {
  size_t size = 0;
  const char *bytes = packed(cache->arena, key_of(cache, strings), strings, &size);
  replace_file(cache->arena, entry_path(cache, key, ""), bytes, size);
}

typedef struct {
  const char *path;
  double used_at, size;
} StoredFile;

static int newest_first(const void *left, const void *right) {
  const StoredFile *a = left, *b = right;
  return (a->used_at < b->used_at) - (a->used_at > b->used_at);
}

void trim_cache(Cache *cache) {
  char *rest = NULL;
  const char *given = setting("CUDALINT_CACHE_MIB");
  double room = strtod(given, &rest);
  room = (rest == given ? (double)USUAL_CAP_MIB : room) * (1 << 20);
  VEC(StoredFile) files = {0};
  DIR *folder = opendir(cache->folder);
  for (const struct dirent *entry; folder && (entry = readdir(folder));) {
    struct stat status;
    const char *path = entry_path(cache, entry->d_name, "");
    if (!lstat(path, &status) && S_ISREG(status.st_mode))
      PUSH(cache->arena, files,
           (StoredFile){
               path, (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9,
               (double)(status.st_size > status.st_blksize ? status.st_size : status.st_blksize)});
  }
  if (folder)
    closedir(folder);
  if (files.count)
    qsort(files.items, files.count, sizeof *files.items, newest_first);
  EACH (file, files) {
    if (file->size > room)
      unlink(file->path);
    else
      room -= file->size;
  }
}
