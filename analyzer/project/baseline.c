#include "analyzer/project/baseline.h"

#include "common/files.h"
#include "common/report.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { BASELINE_VERSION = 1 };

const char *read_baseline(Arena *arena, const char *path, Baseline *baseline) {
  json_t *json = NULL, *member = NULL;
  const char *problem = read_json(arena, path, &json);
  baseline->folder = folder_of(arena, resolved_path(arena, path));
  bool is_valid = json_integer_value(json_object_get(json, "version")) == BASELINE_VERSION &&
                  json_is_array(json_object_get(json, "baseline"));
  EACH_MEMBER (member, json, "baseline") {
    BaselineEntry entry = {get_text(arena, member, "rule"), get_text(arena, member, "file"),
                           get_text(arena, member, "code"),
                           strings_from_json(arena, json_object_get(member, "kernels"))};
    is_valid = is_valid && entry.rule && entry.file && entry.code;
    PUSH(arena, baseline->entries, entry);
  }
  json_decref(json);
  return problem || is_valid
             ? problem
             : arena_printf(arena, "%s is not a cudalint baseline of version 1", path);
}

static const char *relative_path(Sources *sources, const char *folder, const char *path) {
  const char *way_up = "";
  path = source_at(sources, path)->path;
  for (; *path_within(folder, path) == '/'; folder = folder_of(sources->arena, folder))
    way_up = arena_printf(sources->arena, "../%s", way_up);
  return as_utf8(sources->arena,
                 arena_printf(sources->arena, "%s%s", way_up, path_within(folder, path)));
}

static BaselineEntry entry_of_finding(Sources *sources, const char *folder,
                                      const Finding *finding) {
  return (BaselineEntry){finding->rule, relative_path(sources, folder, finding->at.file),
                         as_utf8(sources->arena, code_at(sources, finding->at)), finding->kernels};
}

static int by_file(const void *left, const void *right) {
  const BaselineEntry *a = left, *b = right;
  int order = strcmp(a->file, b->file);
  order = order ? order : strcmp(a->rule, b->rule);
  return order ? order : strcmp(a->code, b->code);
}

const char *write_baseline(Sources *sources, const char *path, const Report *report) {
  Arena *arena = sources->arena;
  Baseline old = {0}, fresh = {.folder = folder_of(arena, resolved_path(arena, path))};
  const char *text = read_file(arena, path, NULL);
  const char *problem = text && *text ? read_baseline(arena, path, &old) : NULL;
  if (problem)
    return arena_printf(arena, "%s; remove it to start anew", problem);
  Strings covered = {0};
  EACH (file, report->files)
    if (file->status != FILE_FAILED)
      PUSH(arena, covered, relative_path(sources, fresh.folder, file->file));
  EACH (finding, report->findings) {
    PUSH(arena, fresh.entries, entry_of_finding(sources, fresh.folder, finding));
    PUSH(arena, covered, LAST(fresh.entries).file);
  }
  EACH (entry, old.entries)
    if (!lists_text(covered, entry->file) && exists(path_from(arena, fresh.folder, entry->file)))
      PUSH(arena, fresh.entries, *entry);
  if (fresh.entries.count)
    qsort(fresh.entries.items, fresh.entries.count, sizeof(BaselineEntry), by_file);
  json_t *list = json_array();
  EACH (entry, fresh.entries)
    json_array_append_new(list, json_pack("{ss ss ss so}", "file", entry->file, "rule", entry->rule,
                                          "code", entry->code, "kernels",
                                          strings_to_json(entry->kernels)));
  json_t *json = json_pack("{si so}", "version", BASELINE_VERSION, "baseline", list);
  char *dump = json_dumps(json, JSON_INDENT(2));
  text = arena_printf(arena, "%s\n", dump);
  free(dump);
  json_decref(json);
  return replace_file(arena, path, text, strlen(text))
             ? NULL
             : arena_printf(arena, "cannot write %s: %s", path, strerror(errno));
}

typedef VEC(const BaselineEntry *) Alike;

static Alike *entries_like(Arena *arena, Map *index, const BaselineEntry *entry) {
  const char *key = arena_printf(arena, "%s %s\n%s", entry->rule, entry->file,
                                 without_blanks(arena, entry->code));
  Alike **list = (Alike **)map_slot(arena, index, key, strlen(key));
  return *list = *list ? *list : NEW(arena, Alike);
}

static bool takes_entry(Alike *list, const Finding *finding, bool needs_same_kernel) {
  EACH (entry, *list) {
    if (needs_same_kernel &&
        !(finding->kernels.count && lists_text((*entry)->kernels, finding->kernels.items[0])))
      continue;
    *entry = list->items[--list->count];
    return true;
  }
  return false;
}

// An entry excuses one finding. Of two on like lines, it excuses that of the same kernel.
void drop_known_findings(Sources *sources, const Baseline *baseline, Report *report) {
  Map index = {0};
  EACH (entry, baseline->entries) {
    Alike *list = entries_like(sources->arena, &index, entry);
    PUSH(sources->arena, *list, entry);
  }
  for (int pass = 0; pass < 2 && baseline->entries.count; pass++) {
    size_t kept = 0;
    EACH (finding, report->findings) {
      BaselineEntry own = entry_of_finding(sources, baseline->folder, finding);
      if (!takes_entry(entries_like(sources->arena, &index, &own), finding, !pass))
        report->findings.items[kept++] = *finding;
    }
    report->findings.count = kept;
  }
}
