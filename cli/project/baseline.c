#include "cli/project/baseline.h"

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/report/json.h"

#include <string.h>

const char *read_baseline(Arena *arena, const char *path, Baseline *baseline) {
  json_t *json = NULL, *member = NULL;
  const char *problem = read_json(arena, path, &json);
  baseline->folder = folder_of(arena, resolved_path(arena, path));
  bool is_valid = json_integer_value(json_object_get(json, "version")) == BASELINE_VERSION &&
                  json_is_array(json_object_get(json, "baseline"));
  EACH_MEMBER (member, json, "baseline") {
    BaselineEntry entry = {get_text(arena, member, "rule"),
                           get_text(arena, member, "file"),
                           get_text(arena, member, "code"),
                           strings_from_json(arena, json_object_get(member, "kernels")),
                           get_text(arena, member, "severity"),
                           strings_from_json(arena, json_object_get(member, "related"))};
    is_valid = is_valid && entry.rule && entry.file && entry.code;
    PUSH(arena, baseline->entries, entry);
  }
  json_decref(json);
  return problem || is_valid
             ? problem
             : arena_printf(arena, "%s is not a cudalint baseline of version 1", path);
}

const char *baseline_path(Sources *sources, const char *folder, const char *path) {
  const char *way_up = "";
  path = source_at(sources, path)->path;
  for (; !lies_within(folder, path); folder = folder_of(sources->arena, folder))
    way_up = arena_printf(sources->arena, "../%s", way_up);
  return as_utf8(sources->arena,
                 arena_printf(sources->arena, "%s%s", way_up, path_within(folder, path)));
}

BaselineEntry entry_of_finding(Sources *sources, const char *folder, const Finding *finding) {
  Arena *arena = sources->arena;
  BaselineEntry entry = {finding->rule, baseline_path(sources, folder, finding->at.file),
                         as_utf8(arena, code_at(sources, finding->at)), finding->kernels,
                         .severity = severity_names[finding->own_severity]};
  EACH (note, finding->notes)
    PUSH(arena, entry.related, as_utf8(arena, code_at(sources, note->at)));
  return entry;
}

const char *line_key(Arena *arena, const BaselineEntry *entry) {
  return arena_printf(arena, "%s %s\n%s", entry->rule, entry->file,
                      without_blanks(arena, entry->code));
}

typedef VEC(const BaselineEntry *) Alike;

static Alike *entries_like(Arena *arena, Map *index, const BaselineEntry *entry) {
  const char *key = line_key(arena, entry);
  Alike **list = (Alike **)map_slot(arena, index, key, strlen(key));
  return *list = *list ? *list : NEW(arena, Alike);
}

static size_t count_common_lines(Arena *arena, Strings lines, Strings others) {
  size_t count = 0;
  EACH (line, lines) {
    bool is_common = false;
    EACH (other, others)
      is_common |= !strcmp(without_blanks(arena, *line), without_blanks(arena, *other));
    count += is_common;
  }
  return count;
}

static bool is_graver(const Finding *finding, const BaselineEntry *entry) {
  for (Severity milder = SEVERITY_NOTE; entry->severity && milder < finding->own_severity; milder++)
    if (!strcmp(entry->severity, severity_names[milder]))
      return true;
  return false;
}

// An entry with no kernels was written for a function that was linted without its callers.
static bool reaches_other_kernel(const Finding *finding, const BaselineEntry *entry) {
  if (!entry->kernels.count && finding->sites.count && finding->sites.items->callers.count)
    return false;
  EACH (kernel, finding->kernels)
    if (!lists_text(entry->kernels, *kernel))
      return true;
  return false;
}

typedef enum { MATCHES_WHOLLY, MATCHES_IN_PART, MATCH_KINDS } Match;

static bool takes_entry(Arena *arena, Alike *list, const Finding *finding, Strings related,
                        Match match) {
  EACH (entry, *list) {
    if (is_graver(finding, *entry) || reaches_other_kernel(finding, *entry))
      continue;
    size_t own = (*entry)->related.count,
           common = count_common_lines(arena, related, (*entry)->related);
    if (match == MATCHES_WHOLLY ? common < related.count || common < own
                                : !common && related.count && own)
      continue;
    *entry = list->items[--list->count];
    return true;
  }
  return false;
}

// An entry excuses one finding. Of several on like lines, it excuses the one that it fits best.
static void drop_listed(Sources *sources, const Baseline *baseline, bool follows_renames,
                        Report *report) {
  Arena *arena = sources->arena;
  Map index = {0};
  EACH (entry, baseline->entries) {
    BaselineEntry key = *entry;
    key.file = follows_renames ? "" : key.file;
    if (follows_renames && exists(path_from(arena, baseline->folder, entry->file)))
      continue;
    Alike *list = entries_like(arena, &index, &key);
    PUSH(arena, *list, entry);
  }
  for (Match match = 0; match < MATCH_KINDS && index.count; match++) {
    size_t kept = 0;
    EACH (finding, report->findings) {
      BaselineEntry own = entry_of_finding(sources, baseline->folder, finding);
      own.file = follows_renames ? "" : own.file;
      if (!takes_entry(arena, entries_like(arena, &index, &own), finding, own.related, match))
        report->findings.items[kept++] = *finding;
    }
    report->findings.count = kept;
  }
}

// The entries of a file that is gone may fit the same code under a new name.
void drop_known_findings(Sources *sources, const Baseline *baseline, Report *report) {
  drop_listed(sources, baseline, false, report);
  drop_listed(sources, baseline, true, report);
}
