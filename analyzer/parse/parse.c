// Runs clang on one file.
#include "analyzer/parse/invocation.h"
#include "common/base/text.h"

#include <string.h>

// A repair can uncover the next error in the same statement.
enum { MOST_PARSES = 6 };

#define UNKNOWN_NAMES BUNDLED "compat/cudalint/unknown_names.h"

bool is_system_header(CXTranslationUnit tree, CXFile file, const CXSourceLocation *stack,
                      unsigned depth) {
  // The first test spares most headers the second, which is slow.
  return (depth && clang_Location_isInSystemHeader(stack[0])) ||
         clang_Location_isInSystemHeader(clang_getLocation(tree, file, 1, 1));
}

static void keep_users_text(CXFile file, CXSourceLocation *stack, unsigned depth,
                            CXClientData data) {
  Parse *parse = data;
  if (is_system_header(parse->tree, file, stack, depth))
    return;
  size_t size = 0;
  const char *text = clang_getFileContents(parse->tree, file, &size);
  const char *path = take_string(parse, clang_getFileName(file));
  if (text && !after_prefix(path, BUNDLED))
    PUSH(parse->arena, parse->users_files, (struct CXUnsavedFile){path, text, size});
}

// The first text that is given for a file counts.
static void add_text(Parse *parse, UnsavedFiles *files, const char *path, const char *text) {
  Sources *sources = parse->compilation->sources;
  EACH (file, *files)
    if (source_at(sources, file->Filename) == source_at(sources, path))
      return;
  PUSH(parse->arena, *files, (struct CXUnsavedFile){path, text, strlen(text)});
}

static bool parse_with(Parse *parse, const ParseRequest *request, const char *header,
                       Prefix prefix) {
  Arena *arena = parse->arena;
  const Compilation *compilation = request->compilation;
  Strings words = command_line(arena, request);
  const char *header_flags[] = {"-include-pch", header, "-Xclang", "-fno-validate-pch"};
  for (size_t i = 0; header && i < COUNT_OF(header_flags); i++)
    PUSH(arena, words, header_flags[i]);
  EACH (forced, compilation->flags.forced_includes) {
    PUSH(arena, words, "-include");
    PUSH(arena, words, *forced);
  }
  UnsavedFiles edited = prefix.files, bundled = bundled_headers(arena, compilation);
  add_text(parse, &edited, compilation->path, with_joined_chevrons(arena, request->text));
  EACH (overlay, compilation->sources->overlays)
    add_text(parse, &edited, (*overlay)->path, (*overlay)->text);
  const char *unknowns = "";
  for (unsigned parses = 1;; parses++) {
    UnsavedFiles files = bundled;
    if (*unknowns)
      PUSH(arena, files, (struct CXUnsavedFile){UNKNOWN_NAMES, unknowns, strlen(unknowns)});
    EACH (file, edited)
      PUSH(arena, files, *file);
    parse->tree = run_clang(parse->index, compilation->path, words, files, 0);
    if (!parse->tree || parses == MOST_PARSES)
      break;
    const char *more = declare_unknown_names(parse);
    if (!repair_errors(parse, &edited) && !strcmp(more, unknowns))
      break;
    if (*more && !*unknowns) {
      PUSH(arena, words, "-include");
      PUSH(arena, words, UNKNOWN_NAMES);
    }
    unknowns = more;
    clang_disposeTranslationUnit(parse->tree);
  }
  if (parse->tree && request->inputs)
    depend_on_reads(request->inputs, (Reads){parse->tree, compilation, edited, prefix.names});
  return parse->tree;
}

static bool parse_with_cache(Parse *parse, const ParseRequest *request) {
  Arena *arena = parse->arena;
  Prefix prefix =
      find_prefix(arena, request->compilation, with_joined_chevrons(arena, request->text));
  const char *header = precompiled_header(
      arena, request, prefix.lines, request->compilation->is_eager_to_precompile || !*prefix.lines);
  if (!header && *prefix.lines) {
    prefix = (Prefix){0};
    header = precompiled_header(arena, request, "", true);
  }
  return header && parse_with(parse, request, header, prefix);
}

const char *parse_unit(Arena *arena, const ParseRequest *request, Unit **unit) {
  Parse *parse = NEW(arena, Parse);
  parse->arena = arena;
  parse->compilation = request->compilation;
  parse->unit.architecture = request->target.number;
  // A visit then skips the precompiled header, which holds none of the user's declarations, and
  // takes in the instantiations of templates.
  parse->index = clang_createIndex(true, false);
  if (!(request->inputs && parse_with_cache(parse, request)) &&
      !parse_with(parse, request, NULL, (Prefix){0})) {
    clang_disposeIndex(parse->index);
    return "libclang could not start on this file; check -std and -arch";
  }
  clang_getInclusions(parse->tree, keep_users_text, parse);
  find_target_tests(parse);
  find_functions(parse);
  find_errors(parse);
  *unit = &parse->unit;
  return NULL;
}

void close_unit(Unit *unit) {
  Parse *parse = (Parse *)unit;
  clang_disposeTranslationUnit(parse->tree);
  clang_disposeIndex(parse->index);
}
