#include "cli/lint/suppressions.h"

#include "common/base/text.h"

#include <fnmatch.h>
#include <string.h>

// Adds each item of the list after `opening` that starts with `prefix`.
static void read_list(Arena *arena, const char *line, const char *opening, const char *prefix,
                      Suppression model, Suppressions *found) {
  for (const char *at = comment_in(line); (at = strstr(at, opening));) {
    at += strlen(opening);
    char *list = arena_strndup(arena, at, strcspn(at, "])")), *rest = list;
    for (const char *item; (item = strsep(&rest, ", \t"));) {
      model.pattern = after_prefix(item, prefix);
      model.at.column = (unsigned)(at - line + (item - list)) + 1;
      model.at.end_column = model.at.column + (unsigned)strlen(item);
      if (model.pattern && *model.pattern)
        PUSH(arena, *found, model);
    }
  }
}

Suppressions *suppressions_in(Sources *sources, Map *known, const char *path) {
  Arena *arena = sources->arena;
  const Source *source = source_at(sources, path);
  Suppressions **found =
      (Suppressions **)map_slot(arena, known, source->path, strlen(source->path));
  if (*found)
    return *found;
  *found = NEW(arena, Suppressions);
  if (!source->text || !strstr(source->text, "cudalint-"))
    return *found;
  for (unsigned number = 1; line_start(sources, path, number); number++) {
    const char *line = line_text(sources, path, number);
    Suppression own = {.at = {path, number, 0, number, 0}, .silenced_line = number}, next = own;
    next.silenced_line++;
    // After code, the comment speaks of that code.
    bool stands_alone = comment_in(line) == line + strspn(line, " \t");
    read_list(arena, line, "cudalint-ignore[", "", stands_alone ? next : own, *found);
    read_list(arena, line, "NOLINT(", "cudalint-", own, *found);
    read_list(arena, line, "NOLINTNEXTLINE(", "cudalint-", next, *found);
  }
  return *found;
}

bool is_suppressed(Sources *sources, Map *known, const Finding *finding) {
  Suppressions *comments = suppressions_in(sources, known, finding->at.file);
  bool is_silenced = false;
  EACH (comment, *comments)
    if (comment->silenced_line == finding->at.line && !fnmatch(comment->pattern, finding->rule, 0))
      is_silenced = comment->is_used = true;
  return is_silenced;
}
