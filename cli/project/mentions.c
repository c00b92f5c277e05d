#include "cli/project/mentions.h"

#include <string.h>

static void add_name(Arena *arena, Strings *names, const char *start, const char *end) {
  const char *name = arena_strndup(arena, start, (size_t)(end - start));
  if (end > start && !lists_text(*names, name))
    PUSH(arena, *names, name);
}

// The last word before `end` that stands outside angle brackets.
static void add_word_before(Arena *arena, Strings *names, const char *text, const char *end) {
  enum { FARTHEST = 1000 };
  const char *limit = end - text > FARTHEST ? end - FARTHEST : text;
  for (int depth = 0; end > limit && (depth > 0 || !is_letter(end[-1])); end--)
    depth += (end[-1] == '>') - (end[-1] == '<');
  const char *start = end;
  while (start > limit && is_letter(start[-1]))
    start--;
  add_name(arena, names, start, end);
}

// The name is the word before the last parenthesis that opens at the outer level, ahead of a body.
Strings kernels_defined_in(Arena *arena, const char *text) {
  Strings names = {0};
  for (const char *at = text; (at = strstr(at, "__global__"));) {
    const char *start = at, *end = NULL;
    for (int depth = 0; *at && (depth > 0 || !strchr(";{", *at)); at++) {
      end = *at == '(' && !depth ? at : end;
      depth += (*at == '(') - (*at == ')');
    }
    if (*at == '{' && end)
      add_word_before(arena, &names, start, end);
  }
  return names;
}

Strings kernels_launched_in(Arena *arena, const char *text) {
  Strings names = {0};
  for (const char *at = text; (at = strstr(at, "<<<")); at++)
    add_word_before(arena, &names, text, at);
  // The kernel is the first argument of such a call, or else the second.
  for (const char *at = text; (at = strstr(at, "cudaLaunch"));) {
    at += strcspn(at, "(;");
    for (unsigned commas = 0; *at && *at != ';' && commas < 2; at++) {
      commas += *at == ',';
      if (is_letter(*at) && !is_letter(at[1]))
        add_word_before(arena, &names, text, at + 1);
    }
  }
  return names;
}

bool has_main_in(const char *text) {
  for (const char *at = text; (at = strstr(at, "main")); at++)
    if (at > text && isspace((unsigned char)at[-1]) && at[4 + strspn(at + 4, " \t")] == '(')
      return true;
  return false;
}
