// Tells the cache what a parse read, and where it may have looked in vain.
#include "analyzer/parse/includes.h"
#include "analyzer/parse/invocation.h"
#include "common/base/files.h"
#include "common/base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_MACRO = 4 };

// Where a header's name belongs, and a macro stands.
typedef struct {
  const char *text, *folder;
} MacroUse;

typedef struct {
  Inputs *inputs;
  Reads reads;
  Strings headers, folders;
  Strings tested; // Names that __has_include asks about.
  Map texts;      // By path.
  Map names;      // Those in `reads`.
  Map macros;     // The values of each that may name a header.
  VEC(MacroUse) macro_uses;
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

static void add_name(Tracker *tracker, const char *name) {
  Arena *arena = tracker->inputs->cache->arena;
  void **is_known = map_slot(arena, &tracker->names, name, strlen(name));
  if (!*is_known)
    PUSH(arena, tracker->reads.names, name);
  *is_known = tracker;
}

// One that is there may be what made the test true.
static void depend_on_presence(Inputs *inputs, const char *folder, const char *name) {
  folder = *name == '/' ? "/" : folder;
  if (!depend_on_absence(inputs, folder, name))
    depend_on_time(inputs, arena_printf(inputs->cache->arena, "%s/%s", folder, name));
}

static void add_test(Tracker *tracker, Include include, const char *folder) {
  if (!lists_text(tracker->tested, include.name))
    PUSH(tracker->inputs->cache->arena, tracker->tested, include.name);
  if (include.is_quoted)
    depend_on_presence(tracker->inputs, folder, include.name);
}

static const char *after_word(const char *text) {
  while (isalnum((unsigned char)*text) || *text == '_')
    text++;
  return text;
}

static void add_macro_use(Tracker *tracker, const char *text, const char *folder) {
  PUSH(tracker->inputs->cache->arena, tracker->macro_uses, (MacroUse){text, folder});
}

// `text` starts with the macro's name.
static void add_definition(Tracker *tracker, const char *text) {
  Arena *arena = tracker->inputs->cache->arena;
  const char *end = after_word(text), *value = end + strspn(end, " \t=");
  if (*end == '(' || (!strchr("<\"", *value) && !isalpha((unsigned char)*value)))
    return;
  Strings **values = (Strings **)map_slot(arena, &tracker->macros, text, (size_t)(end - text));
  *values = *values ? *values : NEW(arena, Strings);
  PUSH(arena, **values, value);
}

// Any of the macro's definitions may have held. A macro with arguments may make them a string.
static void follow_macro(Tracker *tracker, const char *text, const char *folder, unsigned depth) {
  Arena *arena = tracker->inputs->cache->arena;
  Include include;
  const char *end = after_word(text);
  const Strings *values = map_get(&tracker->macros, text, (size_t)(end - text));
  if (read_header_name(arena, text, &include))
    add_test(tracker, include, folder);
  else if (*end == '.' || *end == '/')
    add_test(tracker, (Include){arena_strndup(arena, text, strcspn(text, " \t\r\n),")), true},
             folder);
  else if (*end == '(')
    follow_macro(tracker, end + strspn(end, "( \t"), folder, depth);
  for (size_t i = 0; values && depth < DEEPEST_MACRO && i < values->count; i++)
    follow_macro(tracker, values->items[i], folder, depth + 1);
}

// Libraries wrap __has_include in macros whose names end alike.
static void find_tests(Tracker *tracker, const char *text, const char *folder) {
  static const char *const spellings[] = {"has_include", "HAS_INCLUDE"};
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    for (const char *at = text; (at = strstr(at, spellings[i])); at++) {
      Include include;
      const char *opening = after_word(at) + strspn(after_word(at), " \t");
      const char *argument = opening + strspn(opening, "( \t");
      if (read_header_name(tracker->inputs->cache->arena, argument, &include))
        add_test(tracker, include, folder);
      else if (*opening == '(')
        add_macro_use(tracker, argument, folder);
    }
  }
}

// clang tells only of the includes that it entered, and not of those that a guard made it skip. A
// quoted name is first looked for beside its includer.
static void find_includes(Tracker *tracker, const char *text, const char *folder) {
  Arena *arena = tracker->inputs->cache->arena;
  for (const char *line = without_byte_order_mark(text); line; line = next_line(line)) {
    Include include;
    const char *rest = after_directive(line, "include"), *macro = after_directive(line, "define");
    rest = rest ? rest : after_directive(line, "include_next");
    if (read_header_name(arena, rest, &include)) {
      add_name(tracker, include.name);
      if (include.is_quoted)
        depend_on_absence(tracker->inputs, folder, include.name);
    } else if (rest) {
      add_macro_use(tracker, rest, folder);
    } else if (macro) {
      add_definition(tracker, macro);
    }
  }
}

// The path less the name as written is a folder on the search path. Where a macro makes the name,
// it may be any ending of the path.
static void track_include(Tracker *tracker, const char *path, CXSourceLocation written_at) {
  Arena *arena = tracker->inputs->cache->arena;
  CXFile includer = NULL;
  unsigned offset = 0;
  clang_getExpansionLocation(written_at, &includer, NULL, NULL, &offset);
  const char *name = includer ? own_string(arena, clang_getFileName(includer)) : "";
  const char *text = map_get(&tracker->texts, name, strlen(name));
  Include include;
  if (text && !memchr(text, 0, offset) && read_header_name(arena, text + offset, &include)) {
    add_name(tracker, include.name);
    size_t length = strlen(path) - strlen(include.name);
    if (strlen(path) > strlen(include.name) && !strcmp(path + length, include.name))
      add_folder(tracker, arena_strndup(arena, path, length - 1));
    return;
  }
  for (const char *slash = path; !after_prefix(path, BUNDLED) && (slash = strchr(slash, '/'));) {
    add_name(tracker, ++slash);
    depend_on_absence(tracker->inputs, folder_of(arena, name), slash);
  }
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
  find_tests(tracker, text, folder_of(arena, path));
  if (is_bundled)
    return;
  find_includes(tracker, text, folder_of(arena, path));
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
  static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH"};
  for (size_t i = 0; i < COUNT_OF(variables); i++) {
    Strings folders = folders_in_variable(arena, variables[i]);
    EACH (folder, folders)
      add_folder(&tracker, *folder);
  }
  EACH (forced, compilation->flags.forced_includes)
    add_test(&tracker, (Include){*forced, true}, ".");
  EACH (definition, compilation->flags.definitions)
    add_definition(&tracker, *definition + strlen("-D"));
  add_folder(&tracker, "/usr/local/include");
  add_folder(&tracker, "/usr/include");
  clang_getInclusions(reads.tree, track_file, &tracker);
  track_missing_headers(&tracker);
  EACH (use, tracker.macro_uses)
    follow_macro(&tracker, use->text, use->folder, 0);
  depend_on_time(inputs, libclang_path(arena));
  EACH (folder, tracker.folders) {
    EACH (name, tracker.reads.names)
      depend_on_absence(inputs, **name == '/' ? "/" : *folder, *name);
    EACH (name, tracker.tested)
      depend_on_presence(inputs, *folder, *name);
  }
  return tracker.headers;
}
