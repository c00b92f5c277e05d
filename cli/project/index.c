#include "cli/project/index.h"

#include "analyzer/parse/includes.h"
#include "cli/project/mentions.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/nvcc/flags.h"

#include <string.h>
#include <sys/stat.h>

// The cache has these strings for each file. A list has a line for each of its items.
enum { PATH, STAMP, INCLUDES, DEFINED, LAUNCHED, HAS_MAIN, FIELDS };

struct IndexedFile {
  const char *path;
  Strings includes, defined, launched;
  bool has_main;
};

static const char *as_lines(Arena *arena, Strings list) {
  VEC(char) text = {0};
  EACH (item, list)
    for (size_t i = 0, length = strlen(*item); i <= length; i++)
      PUSH(arena, text, i < length ? (*item)[i] : '\n');
  PUSH(arena, text, '\0');
  return text.items;
}

static Strings lines_of(Arena *arena, const char *text) {
  Strings list = {0};
  for (const char *end; (end = strchr(text, '\n')); text = end + 1)
    PUSH(arena, list, arena_strndup(arena, text, (size_t)(end - text)));
  return list;
}

static void read_fields(Arena *arena, const char *text, const char **fields) {
  Strings includes = {0};
  for (const char *line = without_byte_order_mark(text); line; line = next_line(line)) {
    Include include;
    if (read_header_name(arena, after_directive(line, "include"), &include))
      PUSH(arena, includes, include.name);
  }
  fields[INCLUDES] = as_lines(arena, includes);
  fields[DEFINED] = as_lines(arena, kernels_defined_in(arena, text));
  fields[LAUNCHED] = as_lines(arena, kernels_launched_in(arena, text));
  fields[HAS_MAIN] = has_main_in(text) ? "main" : "";
}

static const char *stamp_of(Arena *arena, const char *path) {
  struct stat facts = {0};
  stat(path, &facts);
  return arena_printf(arena, "%lld %lld.%ld", (long long)facts.st_size,
                      (long long)facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
}

static const char *last_part(const char *path) {
  return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void add_file(ProjectIndex *index, const char *const *fields) {
  Arena *arena = index->sources->arena;
  IndexedFile *file = NEW(arena, IndexedFile);
  *file = (IndexedFile){fields[PATH], lines_of(arena, fields[INCLUDES]),
                        lines_of(arena, fields[DEFINED]), lines_of(arena, fields[LAUNCHED]),
                        *fields[HAS_MAIN]};
  PUSH(arena, index->files, file);
  *map_slot(arena, &index->by_path, file->path, strlen(file->path)) = file;
  EACH (name, file->includes) {
    IndexedFiles **list = (IndexedFiles **)map_slot(arena, &index->includers, last_part(*name),
                                                    strlen(last_part(*name)));
    *list = *list ? *list : NEW(arena, IndexedFiles);
    PUSH(arena, **list, file);
  }
}

static const char *overlay_of(const Sources *sources, const char *path) {
  EACH (overlay, sources->overlays)
    if (!strcmp((*overlay)->path, path))
      return (*overlay)->text;
  return NULL;
}

ProjectIndex open_index(Sources *sources, Cache *cache, const char *name, Strings paths) {
  Arena *arena = sources->arena;
  const char *parts[] = {"index", name};
  const char *key = cache ? key_of(cache, (Strings){parts, COUNT_OF(parts), 0}) : NULL;
  Strings old = cache ? load_entry(cache, key) : (Strings){0}, fresh = {0};
  Map known = {0};
  for (size_t at = 0; at + FIELDS <= old.count; at += FIELDS)
    *map_slot(arena, &known, old.items[at], strlen(old.items[at])) = (void *)&old.items[at];
  ProjectIndex index = {.sources = sources};
  bool has_changed = false;
  EACH (path, paths) {
    const char *text = overlay_of(sources, *path);
    const char *fields[FIELDS] = {*path, text ? "" : stamp_of(arena, *path)};
    const char *const *kept = (const char *const *)map_get(&known, *path, strlen(*path));
    if (map_get(&index.by_path, *path, strlen(*path)))
      continue;
    if (kept && !text && !strcmp(kept[STAMP], fields[STAMP])) {
      memcpy((void *)fields, (const void *)kept, sizeof fields);
    } else {
      Arena scratch = {0};
      if (!text)
        read_text(&scratch, *path, LARGEST_SOURCE_MIB, &text);
      read_fields(arena, text ? text : "", fields);
      arena_free(&scratch);
      has_changed = true;
    }
    add_file(&index, fields);
    for (size_t i = 0; i < FIELDS; i++)
      PUSH(arena, fresh, fields[i]);
  }
  if (cache && has_changed)
    save_entry(cache, key, fresh);
  return index;
}

// With no flags to go by, a name may mean any file whose path ends with it.
static bool may_include(const IndexedFile *file, const char *path) {
  EACH (written, file->includes) {
    const char *name = *written;
    for (const char *up; (up = strstr(name, "./"));)
      name = up + 2;
    size_t length = strlen(name), whole = strlen(path);
    if (length < whole && path[whole - length - 1] == '/' && !strcmp(path + whole - length, name))
      return true;
  }
  return false;
}

static bool launches_kernel_of(const IndexedFile *file, const IndexedFile *owner) {
  EACH (name, owner->defined)
    if (lists_text(file->launched, *name) && !lists_text(file->defined, *name))
      return true;
  return false;
}

Strings includers_of(const ProjectIndex *index, const char *header) {
  typedef struct {
    const IndexedFile *file;
    bool launches; // It does, or a header between the two.
  } Reached;
  Arena *arena = index->sources->arena;
  const IndexedFile *start = map_get(&index->by_path, header, strlen(header));
  VEC(Reached) queue = {0};
  Map seen = {0};
  if (start)
    PUSH(arena, queue, (Reached){start, false});
  for (size_t i = 0; i < queue.count; i++) {
    Reached inner = queue.items[i];
    const char *name = last_part(inner.file->path);
    const IndexedFiles *outers = map_get(&index->includers, name, strlen(name));
    for (size_t at = 0; outers && at < outers->count; at++) {
      IndexedFile *outer = outers->items[at];
      void **slot = map_slot(arena, &seen, outer->path, strlen(outer->path));
      if (*slot || outer == start || !may_include(outer, inner.file->path))
        continue;
      *slot = outer;
      PUSH(arena, queue, (Reached){outer, inner.launches || launches_kernel_of(outer, start)});
    }
  }
  Strings sources = {0};
  for (int rank = 2; rank >= 0; rank--)
    EACH (each, queue)
      if (!has_header_suffix(each->file->path) &&
          rank == (each->launches ? 2 : each->file->defined.count || each->file->launched.count))
        PUSH(arena, sources, each->file->path);
  return sources;
}

Strings partners_of(const ProjectIndex *index, const char *path) {
  const IndexedFile *own = map_get(&index->by_path, path, strlen(path));
  Strings partners = {0};
  EACH (other, index->files) {
    if (!own || (own->has_main && (*other)->has_main))
      continue;
    bool launches_ours = launches_kernel_of(*other, own);
    if (!has_header_suffix((*other)->path) && (launches_ours || launches_kernel_of(own, *other)))
      PUSH(index->sources->arena, partners, (*other)->path);
    Strings includers = launches_ours && has_header_suffix((*other)->path)
                            ? includers_of(index, (*other)->path)
                            : (Strings){0};
    EACH (includer, includers)
      PUSH(index->sources->arena, partners, *includer);
  }
  return partners;
}
