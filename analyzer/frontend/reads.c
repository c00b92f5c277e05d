// Tells the cache what a parse read, and where it may have looked in vain.
#include "analyzer/frontend/invocation.h"
#include "analyzer/includes.h"
#include "common/files.h"
#include "common/text.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
  Inputs *inputs;
  Reads reads;
  Strings headers, folders;
  Strings tested; // Names that __has_include asks about.
  Map texts;      // By path.
} Tracker;

static const char *own_string(Arena *arena, CXString string) {
  const char *copy = arena_strdup(arena, clang_getCString(string));
  clang_disposeString(string);
  return copy;
}

static void add_folder(Tracker *tracker, const char *folder) {
  Arena *arena = tracker->inputs->cache->arena;
  if (after_prefix(folder, BUNDLED) || lists_text(tracker->folders, folder))
    return;
  PUSH(arena, tracker->folders, folder);
  // clang takes the newest C++ library that is installed.
  if (!fnmatch("*/c++/+([0-9.])", folder, FNM_EXTMATCH))
    depend_on_time(tracker->inputs, folder_of(arena, folder));
}

// Libraries wrap __has_include in macros whose names end alike.
static void find_tests(Tracker *tracker, const char *text) {
  Arena *arena = tracker->inputs->cache->arena;
  static const char *const spellings[] = {"has_include", "HAS_INCLUDE"};
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    for (const char *at = text; (at = strstr(at, spellings[i])); at++) {
      Include include;
      const char *opening = at + strcspn(at, "(\n");
      if (read_header_name(arena, opening + strspn(opening, "( "), &include))
        PUSH(arena, tracker->tested, include.name);
    }
  }
}

// The path less the name as written is a folder on the search path.
static void track_include(Tracker *tracker, const char *path, CXSourceLocation written_at) {
  Arena *arena = tracker->inputs->cache->arena;
  CXFile includer = NULL;
  unsigned offset = 0;
  clang_getSpellingLocation(written_at, &includer, NULL, NULL, &offset);
  const char *name = includer ? own_string(arena, clang_getFileName(includer)) : "";
  const char *text = map_get(&tracker->texts, name, strlen(name));
  Include include = {basename(path), false};
  if (text)
    read_header_name(arena, text + offset, &include);
  PUSH(arena, tracker->reads.names, include.name);
  size_t length = strlen(path) - strlen(include.name);
  if (strlen(path) > strlen(include.name) && !strcmp(path + length, include.name))
    add_folder(tracker, arena_strndup(arena, path, length - 1));
}

static const char *original_text(const Tracker *tracker, CXFile file, const char *path,
                                 size_t *size) {
  Sources *sources = tracker->reads.compilation->sources;
  EACH (edited, tracker->reads.edited) {
    const char *text =
        clang_File_isEqual(clang_getFile(tracker->reads.tree, edited->Filename), file)
            ? source_at(sources, path)->text
            : NULL;
    if (text) {
      *size = strlen(text);
      return text;
    }
  }
  return clang_getFileContents(tracker->reads.tree, file, size);
}

// Asking libclang for the text of each of a thousand headers takes seconds.
static const char *read_settled(Inputs *inputs, const char *path, size_t *size) {
  const char *text = read_file(inputs->cache->arena, path, size);
  struct stat status;
  inputs->is_unsettled |= !text || stat(path, &status) || status.st_ctime >= inputs->started;
  return text;
}

static void track_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
  Tracker *tracker = data;
  Arena *arena = tracker->inputs->cache->arena;
  const char *path = own_string(arena, clang_getFileName(file));
  if (depth)
    track_include(tracker, path, stack[0]);
  if (map_get(&tracker->texts, path, strlen(path)))
    return;
  bool is_system = is_system_header(tracker->reads.tree, file, stack, depth);
  bool is_bundled =
      after_prefix(path, BUNDLED) || !strcmp(basename(path), "__clang_cuda_builtin_vars.h");
  size_t size = 0;
  const char *text = is_system && !is_bundled ? read_settled(tracker->inputs, path, &size)
                                              : original_text(tracker, file, path, &size);
  if (!text)
    return;
  *map_slot(arena, &tracker->texts, path, strlen(path)) = (void *)text;
  find_tests(tracker, text);
  if (is_bundled)
    return;
  PUSH(arena, tracker->headers, path);
  depend_on_text(tracker->inputs, path, text, size);
  if (!is_system)
    add_folder(tracker, folder_of(arena, path));
}

static void track_missing_headers(Tracker *tracker) {
  Arena *arena = tracker->inputs->cache->arena;
  for (unsigned i = 0; i < clang_getNumDiagnostics(tracker->reads.tree); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(tracker->reads.tree, i);
    const char *message = own_string(arena, clang_getDiagnosticSpelling(diagnostic));
    const char *end = strstr(message, "' file not found");
    if (end && end > message)
      PUSH(arena, tracker->reads.names,
           arena_strndup(arena, message + 1, (size_t)(end - message) - 1));
    clang_disposeDiagnostic(diagnostic);
  }
}

Strings depend_on_reads(Inputs *inputs, Reads reads) {
  Arena *arena = inputs->cache->arena;
  const Compilation *compilation = reads.compilation;
  Tracker tracker = {.inputs = inputs, .reads = reads};
  EACH (folder, compilation->flags.folders)
    add_folder(&tracker, *folder);
  EACH (folder, compilation->flags.system_folders)
    add_folder(&tracker, *folder);
  if (compilation->toolkit) {
    add_folder(&tracker, arena_printf(arena, "%s/include", compilation->toolkit));
    add_folder(&tracker, arena_printf(arena, "%s/include/cccl", compilation->toolkit));
  }
  add_folder(&tracker, "/usr/local/include");
  add_folder(&tracker, "/usr/include");
  clang_getInclusions(reads.tree, track_file, &tracker);
  track_missing_headers(&tracker);
  depend_on_time(inputs, libclang_path(arena));
  EACH (folder, tracker.folders) {
    EACH (name, tracker.reads.names)
      depend_on_absence(inputs, **name == '/' ? "/" : *folder, *name);
    EACH (name, tracker.tested)
      if (!depend_on_absence(inputs, *folder, *name))
        depend_on_time(inputs, arena_printf(arena, "%s/%s", *folder, *name));
  }
  return tracker.headers;
}
