#include "analyzer/lint/suppressions.h"

#include "common/files.h"

#include <fnmatch.h>
#include <string.h>

// Where the line's first comment starts, or its end.
static const char *comment_in(const char *line) {
  for (char quote = 0; *line; line++) {
    if (quote && *line == '\\' && line[1])
      line++;
    else if (*line == quote)
      quote = 0;
    else if (!quote &&
             (*line == '"' || (*line == '\'' && line[1] && (line[1] == '\\' || line[2] == '\''))))
      quote = *line;
    else if (!quote && *line == '/' && (line[1] == '/' || line[1] == '*'))
      break;
  }
  return line;
}

// Whether the list after `opening` holds `prefix` and a pattern that matches the rule.
static bool names_rule(Arena *arena, const char *comment, const char *opening, const char *prefix,
                       const char *rule) {
  for (const char *at = comment; (at = strstr(at, opening));) {
    at += strlen(opening);
    char *rest = arena_strndup(arena, at, strcspn(at, "])"));
    for (const char *item; (item = strsep(&rest, ", \t"));)
      if (!strncmp(item, prefix, strlen(prefix)) && !fnmatch(item + strlen(prefix), rule, 0))
        return true;
  }
  return false;
}

static const char *copy_line(Arena *arena, const char *text) {
  return text ? arena_strndup(arena, text, strcspn(text, "\r\n")) : "";
}

bool is_suppressed(Arena *arena, Map *sources, const Finding *finding) {
  const char *path = finding->at.file, *rule = finding->rule;
  void **source = map_slot(arena, sources, path, strlen(path));
  *source = *source ? *source : read_file(arena, path, NULL);
  const char *text = *source ? without_byte_order_mark(*source) : NULL, *previous = NULL;
  for (unsigned line = 1; text && line < finding->at.line; line++)
    text = next_line(previous = text);
  const char *own = comment_in(copy_line(arena, text));
  const char *line_above = copy_line(arena, previous), *above = comment_in(line_above);
  // After code, the comment speaks of that code.
  bool stands_alone = above == line_above + strspn(line_above, " \t");
  return names_rule(arena, own, "cudalint-ignore[", "", rule) ||
         names_rule(arena, own, "NOLINT(", "cudalint-", rule) ||
         (stands_alone && names_rule(arena, above, "cudalint-ignore[", "", rule)) ||
         names_rule(arena, above, "NOLINTNEXTLINE(", "cudalint-", rule);
}
