// Finds the system includes that open a file, also by way of the user's own headers. Nothing that
// could change their meaning precedes them, so they can come from a precompiled header.
#include "analyzer/parse/includes.h"
#include "analyzer/parse/invocation.h"
#include "common/base/files.h"
#include "common/base/text.h"

#include <string.h>

enum { DEEPEST_HEADER = 8 };

typedef struct {
  char *line;
  size_t length;
  const char *name;
} Hoisted;

typedef struct {
  Arena *arena;
  const Compilation *compilation;
  VEC(Hoisted) hoisted;
  UnsavedFiles files;
} Search;

static const char *after_comments(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\n");
    const char *end = after_prefix(at, "/*") ? strstr(at + 2, "*/") : NULL;
    size_t length = strcspn(at, "\r\n");
    if (end)
      at = end + 2;
    else if (after_prefix(at, "//") && !memchr(at, '\\', length))
      at += length;
    else
      return at;
  }
}

static bool ends_line(const char *at) {
  const char *next = after_comments(at);
  return !*next || at + strcspn(at, "\r\n") < next;
}

// What follows `#ifndef X` and `#define X`, or NULL.
static const char *after_guard(const Search *search, const char *at) {
  const char *name = after_directive(at, "ifndef");
  if (!name)
    return NULL;
  name = arena_strndup(search->arena, name, strcspn(name, " \t\r\n/"));
  EACH (definition, search->compilation->flags.definitions)
    if (strstr(*definition, name))
      return NULL;
  at = after_directive(after_comments(after_directive(at, "ifndef") + strlen(name)), "define");
  at = at ? after_prefix(at, name) : NULL;
  return at && ends_line(at) ? at : NULL;
}

// Whether the file holds nothing else, so that the search goes on in its includer.
static bool search_file(Search *search, const char *path, const char *original, unsigned depth) {
  Arena *arena = search->arena;
  EACH (file, search->files)
    if (source_at(search->compilation->sources, file->Filename) ==
        source_at(search->compilation->sources, path))
      return false;
  if (!original || depth > DEEPEST_HEADER)
    return false;
  char *text = arena_strdup(arena, original);
  PUSH(arena, search->files, (struct CXUnsavedFile){path, text, strlen(text)});
  size_t before = search->hoisted.count;
  const char *at = after_comments(without_byte_order_mark(text));
  const char *guarded = after_guard(search, at);
  for (at = guarded ? guarded : at; *(at = after_comments(at));) {
    Include include;
    const char *pragma = after_directive(at, "pragma");
    const char *end = pragma ? after_prefix(pragma, "once")
                             : read_header_name(arena, after_directive(at, "include"), &include);
    if (!end || !ends_line(end))
      break;
    const char *own =
        pragma ? NULL : find_header(arena, include, path, search->compilation->flags.folders);
    if (own &&
        !search_file(search, own, source_at(search->compilation->sources, own)->text, depth + 1))
      return false;
    if (!pragma && !own)
      PUSH(arena, search->hoisted, (Hoisted){text + (at - text), (size_t)(end - at), include.name});
    at = end;
  }
  const char *closed = after_directive(at, "endif");
  if (guarded && closed && !*after_comments(closed))
    return true;
  // That was no guard, but a setting for the includes.
  if (guarded && (closed || after_directive(at, "else") || after_directive(at, "elif")))
    search->hoisted.count = before;
  return !*at;
}

Prefix find_prefix(Arena *arena, const Compilation *compilation, const char *text) {
  Search search = {.arena = arena, .compilation = compilation};
  if (!compilation->flags.forced_includes.count)
    search_file(&search, compilation->path, text, 0);
  Prefix prefix = {.lines = "", .files = search.files};
  EACH (include, search.hoisted) {
    prefix.lines = arena_printf(arena, "%s#include <%s>\n", prefix.lines, include->name);
    PUSH(arena, prefix.names, include->name);
    memset(include->line, ' ', include->length);
  }
  return prefix;
}
