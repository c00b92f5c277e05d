#include "common/cache/inputs.h"

#include "common/base/files.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

// A file system's clock may be this coarse, so a younger file can change and keep its stamp.
enum { SETTLING_SECONDS = 2 };
enum { TEXT = 't', TIME = 'm', FOLDER = 'd', ABSENT = 'a', ENTRY = 'e', RECORD_SIZE = 3 };

// Any write changes it, so that an equal stamp spares us the reading. "" if it cannot be trusted.
static const char *stamp_of(Arena *arena, const char *path, time_t now) {
  struct stat status;
  if (stat(path, &status) || status.st_ctime + SETTLING_SECONDS >= now)
    return "";
  return arena_printf(arena, "%jx.%jx.%jx.%lx", (uintmax_t)status.st_ino, (uintmax_t)status.st_size,
                      (uintmax_t)status.st_ctime, (unsigned long)status.st_ctim.tv_nsec);
}

static const char *time_of(Arena *arena, const char *path) {
  struct stat status;
  return stat(path, &status) ? ""
                             : arena_printf(arena, "%jx.%jx", (uintmax_t)status.st_size,
                                            (uintmax_t)status.st_mtime);
}

Inputs start_inputs(Cache *cache) {
  return (Inputs){.cache = cache, .started = time(NULL)};
}

static void record(Inputs *inputs, char kind, const char *path, const char *value) {
  Arena *arena = inputs->cache->arena;
  const char *fields[RECORD_SIZE] = {arena_strndup(arena, &kind, 1), path, value};
  for (size_t i = 0; i < RECORD_SIZE; i++)
    PUSH(arena, inputs->records, fields[i]);
}

void depend_on_text(Inputs *inputs, const char *path, const char *text, size_t size) {
  Arena *arena = inputs->cache->arena;
  const char *hash = hash_of(arena, text, size);
  const char *name = arena_printf(arena, "%s %s", hash, path);
  void **is_known = map_slot(arena, &inputs->probed, name, strlen(name));
  if (!*is_known)
    record(inputs, TEXT, path,
           arena_printf(arena, "%s %s", hash, stamp_of(arena, path, inputs->started)));
  *is_known = inputs;
}

void depend_on_time(Inputs *inputs, const char *path) {
  record(inputs, TIME, path, time_of(inputs->cache->arena, path));
}

void depend_on_entry(Inputs *inputs, const char *key) {
  record(inputs, ENTRY, key, "");
}

static void note_absent(Inputs *inputs, const char *folder, const char *name) {
  Arena *arena = inputs->cache->arena;
  Strings **names = (Strings **)map_slot(arena, &inputs->absent_by_folder, folder, strlen(folder));
  if (!*names) {
    *names = NEW(arena, Strings);
    PUSH(arena, inputs->folders, folder);
  }
  PUSH(arena, **names, name);
}

// Only the first part of the name that is missing counts, which many names share.
bool depend_on_absence(Inputs *inputs, const char *folder, const char *name) {
  static char present, absent;
  Arena *arena = inputs->cache->arena;
  char *rest = arena_strdup(arena, name);
  for (const char *part; (part = strsep(&rest, "/"));) {
    const char *path = arena_printf(arena, "%s/%s", folder, part);
    void **state = map_slot(arena, &inputs->probed, path, strlen(path));
    struct stat status;
    if (!*state && stat(path, &status)) {
      *state = &absent;
      note_absent(inputs, folder, part);
    } else if (!*state) {
      *state = &present;
      inputs->is_unsettled |= !rest && status.st_ctime > inputs->started;
    }
    if (*state == &absent)
      return true;
    folder = path;
  }
  return false;
}

Strings entry_of(Inputs *inputs, const char *payload) {
  Arena *arena = inputs->cache->arena;
  EACH (folder, inputs->folders) {
    record(inputs, FOLDER, *folder, stamp_of(arena, *folder, inputs->started));
    const Strings *names = map_get(&inputs->absent_by_folder, *folder, strlen(*folder));
    EACH (name, *names)
      record(inputs, ABSENT, *name, "");
  }
  PUSH(arena, inputs->records, payload);
  return inputs->records;
}

static bool has_stamp(Arena *arena, const char *path, const char *stamp) {
  return *stamp && !strcmp(stamp, stamp_of(arena, path, time(NULL)));
}

static bool has_text(Arena *arena, Sources *sources, const char *path, const char *value) {
  size_t length = strcspn(value, " ");
  bool may_be_overlaid = sources && sources->overlays.count;
  if (!may_be_overlaid && has_stamp(arena, path, value + length + 1))
    return true;
  Arena scratch = {0};
  size_t size = 0;
  const char *text =
      may_be_overlaid ? source_at(sources, path)->text : read_file(&scratch, path, &size);
  bool is_same =
      text && !strncmp(hash_of(arena, text, may_be_overlaid ? strlen(text) : size), value, length);
  arena_free(&scratch);
  return is_same;
}

static bool shared_entry_holds(Cache *cache, const char *key) {
  bool *holds = map_get(&cache->shared_inputs, key, strlen(key));
  if (!holds) {
    holds = NEW(cache->arena, bool);
    *holds = load_payload(cache, key, NULL);
    *map_slot(cache->arena, &cache->shared_inputs, key, strlen(key)) = holds;
  }
  return *holds;
}

const char *load_payload(Cache *cache, const char *key, Sources *sources) {
  Arena *arena = cache->arena;
  Strings entry = load_entry(cache, key);
  const char *changed_folder = NULL;
  bool holds = entry.count;
  for (size_t i = 0; holds && i + RECORD_SIZE < entry.count; i += RECORD_SIZE) {
    const char *path = entry.items[i + 1], *value = entry.items[i + 2];
    switch (*entry.items[i]) {
    case TEXT:
      holds = has_text(arena, sources, path, value);
      break;
    case TIME:
      holds = !strcmp(time_of(arena, path), value);
      break;
    case FOLDER:
      changed_folder = has_stamp(arena, path, value) ? NULL : path;
      break;
    case ABSENT:
      holds = !changed_folder || !exists(arena_printf(arena, "%s/%s", changed_folder, path));
      break;
    default:
      holds = shared_entry_holds(cache, path);
    }
  }
  return holds ? LAST(entry) : NULL;
}
