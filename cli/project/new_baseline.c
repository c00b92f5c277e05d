#include "cli/project/new_baseline.h"

#include "common/base/files.h"
#include "common/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Project *project;
  Arena *arena;
  Baseline fresh;
  Map complete_files; // By their paths in the baseline.
  Map kernels;        // That those define.
} Writer;

static void add_name(Arena *arena, Map *set, const char *name) {
  *map_slot(arena, set, name, strlen(name)) = set;
}

static bool has_name(const Map *set, const char *name) {
  return map_get(set, name, strlen(name));
}

static bool was_deleted(const Writer *writer, const char *path) {
  EACH (given, writer->project->options->paths)
    if (!exists(path) && lies_within(resolved_path(writer->arena, *given), path))
      return true;
  return false;
}

// Whether the entry's finding would have been seen again, as far as its file and rule go.
static bool was_looked_for(Writer *writer, const BaselineEntry *entry, const char *path) {
  const Config *config = NULL;
  find_config(writer->arena, &writer->project->configs, folder_of(writer->arena, path), &config);
  return has_name(&writer->complete_files, entry->file) &&
         is_rule_wanted(writer->project->options, config, entry->rule);
}

static bool has_code(const Writer *writer, const char *text, const BaselineEntry *entry) {
  Arena scratch = {0};
  bool is_there = strstr(without_blanks(&scratch, as_utf8(&scratch, text)),
                         without_blanks(writer->arena, entry->code));
  arena_free(&scratch);
  return is_there;
}

// A header's code may be reached from files that this run did not lint.
static bool has_unseen_kernel(const Writer *writer, const BaselineEntry *entry, const char *text) {
  EACH (kernel, entry->kernels) {
    const char *name = strrchr(*kernel, ':') ? strrchr(*kernel, ':') + 1 : *kernel;
    if (!has_name(&writer->kernels, *kernel) &&
        (has_header_suffix(entry->file) || strstr(text, name)))
      return true;
  }
  return false;
}

static bool is_outdated(Writer *writer, const BaselineEntry *entry) {
  const char *path =
      resolved_path(writer->arena, path_from(writer->arena, writer->fresh.folder, entry->file));
  if (!was_looked_for(writer, entry, path))
    return was_deleted(writer, path);
  const char *text = source_at(writer->project->sources, path)->text;
  return !has_unseen_kernel(writer, entry, text) || !has_code(writer, text, entry);
}

static bool share_kernel(const BaselineEntry *a, const BaselineEntry *b) {
  EACH (kernel, a->kernels)
    if (lists_text(b->kernels, *kernel))
      return true;
  return !a->kernels.count || !b->kernels.count;
}

static bool has_same_notes(const BaselineEntry *a, const BaselineEntry *b) {
  EACH (line, a->related)
    if (lists_text(b->related, *line))
      return true;
  return false;
}

typedef VEC(size_t) Places;

// If the run found it again, its new entry keeps what the old one knew of other kernels.
static bool merge_into_fresh(Writer *writer, Places *alike, const BaselineEntry *old) {
  EACH (place, *alike) {
    BaselineEntry *entry = &writer->fresh.entries.items[*place];
    if (!share_kernel(entry, old) && !(has_header_suffix(old->file) && has_same_notes(entry, old)))
      continue;
    entry->kernels.capacity = entry->kernels.count;
    EACH (kernel, old->kernels)
      if (!lists_text(entry->kernels, *kernel) && !has_name(&writer->kernels, *kernel))
        PUSH(writer->arena, entry->kernels, *kernel);
    *place = alike->items[--alike->count];
    return true;
  }
  return false;
}

static Places *places_like(Arena *arena, Map *index, const BaselineEntry *entry) {
  const char *key = line_key(arena, entry);
  Places **list = (Places **)map_slot(arena, index, key, strlen(key));
  return *list = *list ? *list : NEW(arena, Places);
}

static void keep_old_entries(Writer *writer, const Baseline *old) {
  Map index = {0};
  for (size_t i = 0; i < writer->fresh.entries.count; i++) {
    Places *alike = places_like(writer->arena, &index, &writer->fresh.entries.items[i]);
    PUSH(writer->arena, *alike, i);
  }
  EACH (entry, old->entries)
    if (!is_outdated(writer, entry) &&
        !merge_into_fresh(writer, places_like(writer->arena, &index, entry), entry))
      PUSH(writer->arena, writer->fresh.entries, *entry);
}

static int by_file(const void *left, const void *right) {
  const BaselineEntry *a = left, *b = right;
  int order = strcmp(a->file, b->file);
  order = order ? order : strcmp(a->rule, b->rule);
  order = order ? order : strcmp(a->code, b->code);
  return order || !a->kernels.count || !b->kernels.count
             ? order
             : strcmp(a->kernels.items[0], b->kernels.items[0]);
}

static const char *text_of(Arena *arena, Baseline *baseline) {
  if (baseline->entries.count)
    qsort(baseline->entries.items, baseline->entries.count, sizeof(BaselineEntry), by_file);
  json_t *list = json_array();
  EACH (entry, baseline->entries)
    json_array_append_new(list,
                          json_pack("{ss ss ss* ss so so*}", "file", entry->file, "rule",
                                    entry->rule, "severity", entry->severity, "code", entry->code,
                                    "kernels", strings_to_json(entry->kernels), "related",
                                    entry->related.count ? strings_to_json(entry->related) : NULL));
  json_t *json = json_pack("{si so}", "version", BASELINE_VERSION, "baseline", list);
  char *dump = json_dumps(json, JSON_INDENT(2));
  const char *text = arena_printf(arena, "%s\n", dump);
  free(dump);
  json_decref(json);
  return text;
}

const char *write_baseline(Project *project, const Report *report) {
  Sources *sources = project->sources;
  Arena *arena = sources->arena;
  const char *path = project->options->new_baseline;
  Writer writer = {project, arena, .fresh.folder = folder_of(arena, resolved_path(arena, path))};
  Baseline old = {0};
  if (is_special_file(path))
    return arena_printf(arena, "cannot write %s: it is not a regular file", path);
  const char *text = read_file(arena, path, NULL);
  const char *problem = text && *text ? read_baseline(arena, path, &old) : NULL;
  if (problem)
    return arena_printf(arena, "%s; remove it to start anew", problem);
  EACH (file, report->files) {
    if (file->status != FILE_COMPLETE)
      continue;
    add_name(arena, &writer.complete_files,
             baseline_path(sources, writer.fresh.folder, file->file));
    EACH (kernel, file->kernels)
      add_name(arena, &writer.kernels, kernel->name);
  }
  EACH (finding, report->findings)
    PUSH(arena, writer.fresh.entries, entry_of_finding(sources, writer.fresh.folder, finding));
  keep_old_entries(&writer, &old);
  text = text_of(arena, &writer.fresh);
  return replace_file(arena, path, text, strlen(text))
             ? NULL
             : arena_printf(arena, "cannot write %s: %s", path, strerror(errno));
}
