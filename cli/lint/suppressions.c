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

// As in clang-tidy, an end closes the latest open range of the same rule.
static void close_ranges(Suppressions ends, Suppressions *found) {
  EACH (end, ends) {
    for (size_t i = found->count; i--;) {
      if (found->items[i].last_line || strcmp(found->items[i].pattern, end->pattern) != 0)
        continue;
      found->items[i].last_line = end->silenced_line;
      break;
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
    Suppression own = {
        .at = {path, number, 0, number, 0}, .silenced_line = number, .last_line = number};
    Suppression next = own, open = own;
    next.last_line = ++next.silenced_line;
    open.last_line = 0;
    // After code, the comment speaks of that code.
    bool stands_alone = comment_in(line) == line + strspn(line, " \t");
    read_list(arena, line, "cudalint-ignore[", "", stands_alone ? next : own, *found);
    read_list(arena, line, "NOLINT(", "cudalint-", own, *found);
    read_list(arena, line, "NOLINTNEXTLINE(", "cudalint-", next, *found);
    read_list(arena, line, "NOLINTBEGIN(", "cudalint-", open, *found);
    Suppressions ends = {0};
    read_list(arena, line, "NOLINTEND(", "cudalint-", own, &ends);
    close_ranges(ends, *found);
  }
  return *found;
}

static bool is_silenced_at(Sources *sources, Map *known, const char *rule, Span at) {
  Suppressions *comments = suppressions_in(sources, known, at.file);
  bool is_silenced = false;
  EACH (comment, *comments)
    if (comment->silenced_line <= at.line && at.line <= comment->last_line &&
        !fnmatch(comment->pattern, rule, 0))
      is_silenced = comment->is_used = true;
  return is_silenced;
}

// One finding may stand for several races. A comment at an access of the first counts.
bool is_suppressed(Sources *sources, Map *known, const Finding *finding) {
  const Site *firsts[SITE_LAUNCH + 1] = {0};
  for (size_t i = finding->sites.count; i--;)
    firsts[finding->sites.items[i].role] = &finding->sites.items[i];
  bool is_silenced = is_silenced_at(sources, known, finding->rule, finding->at);
  if (!firsts[SITE_ACCESS] || !firsts[SITE_RIVAL])
    return is_silenced;
  is_silenced |= is_silenced_at(sources, known, finding->rule, firsts[SITE_ACCESS]->at);
  return is_silenced_at(sources, known, finding->rule, firsts[SITE_RIVAL]->at) || is_silenced;
}
