// What the user's conditional directives depend on. libclang shows only the arms that it took, so
// this reads the text.
#include "analyzer/parse/cursors.h"
#include "analyzer/parse/includes.h"
#include "common/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_in_word(char letter) {
  return isalnum((unsigned char)letter) || letter == '_';
}

static const char *start_of_line(const char *text, const char *at) {
  while (at > text && at[-1] != '\n')
    at--;
  return at;
}

// `#ifdef X` and `defined(X)` tell only the host from the device, and a comment tells nothing.
static bool asks_for_no_number(const char *text, const char *name) {
  const char *line = start_of_line(text, name), *end = name;
  while (end > line && strchr(" \t(", end[-1]))
    end--;
  size_t length = (size_t)(end - line);
  return memmem(line, length, "//", 2) || memmem(line, length, "/*", 2) ||
         (length >= 3 && !strncmp(end - 3, "def", 3)) ||
         (length >= strlen("defined") && after_prefix(end - strlen("defined"), "defined"));
}

static void read_comparison(Arena *arena, const char *rest, TargetTests *tests) {
  const char *symbol = rest + strspn(rest, " \t)");
  size_t length = strspn(symbol, "<>=!");
  char *end = NULL;
  unsigned number = (unsigned)strtoul(symbol + length, &end, 10);
  const char *next = end + strspn(end, " \t");
  if (!length || !number || *next == '+' || *next == '-' || *next == '*') {
    tests->are_open = true;
    return;
  }
  bool is_equality = *symbol == '=' || *symbol == '!';
  bool cuts_below = (*symbol == '<') == (length == 1);
  if (is_equality || cuts_below)
    PUSH(arena, tests->cuts, number);
  if (is_equality || !cuts_below)
    PUSH(arena, tests->cuts, number + 1);
}

void find_target_tests(Parse *parse) {
  static const char macro[] = "__CUDA_ARCH__";
  static const char *const derived[] = {"NV_IF_TARGET",
                                        "NV_IF_ELSE_TARGET",
                                        "NV_DISPATCH_TARGET",
                                        "__CUDA_ARCH_FEAT_",
                                        "__CUDA_ARCH_SPECIFIC__",
                                        "__CUDA_ARCH_FAMILY_SPECIFIC__",
                                        "__CUDA_ARCH_HAS_FEATURE__"};
  Unit *unit = &parse->unit;
  EACH (file, parse->users_files) {
    for (const char *at = file->Contents; (at = strstr(at, macro)); at += strlen(macro)) {
      unit->tests_architecture = true;
      if (!asks_for_no_number(file->Contents, at))
        read_comparison(parse->arena, at + strlen(macro), &unit->target_tests);
    }
    for (size_t i = 0; i < COUNT_OF(derived) && !unit->target_tests.are_open; i++)
      unit->target_tests.are_open = strstr(file->Contents, derived[i]);
  }
  unit->tests_architecture |= unit->target_tests.are_open;
}

static const char *next_line(const char *at) {
  at += strcspn(at, "\n");
  return at + (*at != 0);
}

static size_t length_of_word(const char *at) {
  size_t length = 0;
  while (is_in_word(at[length]))
    length++;
  return length;
}

static Map defined_macros(Parse *parse) {
  Map defined = {0};
  EACH (flag, parse->compilation->flags.definitions)
    *map_slot(parse->arena, &defined, *flag + 2, length_of_word(*flag + 2)) = parse;
  EACH (file, parse->users_files) {
    for (const char *line = file->Contents; *line; line = next_line(line)) {
      const char *name = after_directive(line, "define");
      if (name)
        *map_slot(parse->arena, &defined, name, length_of_word(name)) = parse;
    }
  }
  return defined;
}

static const char *opening_condition(const char *line) {
  static const char *const words[] = {"if", "ifdef", "ifndef"};
  const char *condition = NULL;
  for (size_t i = 0; i < COUNT_OF(words) && !condition; i++)
    condition = after_directive(line, words[i]);
  return condition;
}

// Names with an underscore in front are the compiler's, and those of CUDA the toolkit's.
static bool names_undefined_macro(const char *condition, const Map *defined) {
  for (const char *at = condition; *at && *at != '\n' && *at != '/';) {
    size_t length = length_of_word(at);
    if (isalpha((unsigned char)*at) && !after_prefix(at, "defined") &&
        !after_prefix(at, "CUDART_") && !after_prefix(at, "CUDA_VERSION") &&
        !map_get(defined, at, length))
      return true;
    at += length ? length : 1;
  }
  return false;
}

static bool holds_device_code(const char *line) {
  static const char *const signs[] = {"__global__", "__device__", "<<<"};
  const char *end = next_line(line);
  for (unsigned depth = 1; *end && depth; end = next_line(end))
    depth = depth + !!opening_condition(end) - !!after_directive(end, "endif");
  bool found = false;
  for (size_t i = 0; i < COUNT_OF(signs); i++)
    found = found || memmem(line, (size_t)(end - line), signs[i], strlen(signs[i]));
  return found;
}

Span find_undefined_switch(Parse *parse) {
  Map defined = defined_macros(parse);
  EACH (file, parse->users_files) {
    Span at = {file->Filename, 1, 1, 1, 2};
    for (const char *line = file->Contents; *line;
         line = next_line(line), at.end_line = ++at.line) {
      const char *condition = opening_condition(line);
      condition = condition ? condition : after_directive(line, "elif");
      if (!condition || !names_undefined_macro(condition, &defined))
        continue;
      bool is_in_device_code = false;
      EACH (body, parse->device_bodies)
        is_in_device_code |= span_holds(body, &at);
      if (is_in_device_code || holds_device_code(line))
        return at;
    }
  }
  return (Span){0};
}
