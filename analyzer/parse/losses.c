// Decides which of the compiler's errors cost us device code or a launch. An error in a host
// function costs neither unless it swallowed a launch. A missing header costs through the errors
// that follow from it, or if it may hold or switch device code.
#include "analyzer/parse/cursors.h"

#include <fnmatch.h>
#include <string.h>

typedef struct {
  Span at;
  const char *message;
} Error;

static bool is_missing_header(const Error *error) {
  return strstr(error->message, "file not found");
}

static bool has_category(Parse *parse, CXDiagnostic diagnostic, const char *category) {
  return !strcmp(take_string(parse, clang_getDiagnosticCategoryText(diagnostic)), category);
}

// An error inside a library template is blamed on the user's line that instantiated it. Elsewhere
// in a library it costs nothing until the user's code trips over it, unless a whole header was
// refused.
static bool find_user_location(Parse *parse, CXDiagnostic diagnostic, CXSourceLocation *location) {
  bool blames_include = has_category(parse, diagnostic, "User-Defined Issue") ||
                        has_category(parse, diagnostic, "Lexical or Preprocessor Issue");
  *location = clang_getDiagnosticLocation(diagnostic);
  CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
  for (unsigned i = 0; clang_Location_isInSystemHeader(*location); i++) {
    if (i == clang_getNumDiagnosticsInSet(notes))
      return false;
    CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
    if (blames_include ||
        !strstr(take_string(parse, clang_getDiagnosticSpelling(note)), "included from"))
      *location = clang_getDiagnosticLocation(note);
  }
  return true;
}

static bool names_a_launch(const char *token) {
  return !strcmp(token, "<<<") ||
         (!strncmp(token, "cu", 2) && strstr(token, "Launch") && strstr(token, "Kernel"));
}

// Looks at the statement round the error.
static bool touches_a_launch(Parse *parse, CXSourceLocation location) {
  CXFile file = NULL;
  unsigned offset = 0;
  size_t size = 0;
  clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
  const char *text = file ? clang_getFileContents(parse->tree, file, &size) : NULL;
  if (!text || offset > size)
    return true;
  unsigned begin = offset, end = offset;
  while (begin && !strchr(";{}", text[begin - 1]))
    begin--;
  while (end < size && text[end] != ';')
    end++;
  Strings tokens =
      tokens_from(parse, clang_getLocationForOffset(parse->tree, file, begin), end - begin);
  EACH (token, tokens)
    if (names_a_launch(*token))
      return true;
  return false;
}

static const Span *host_body_round(const Parse *parse, const Span *at) {
  EACH (body, parse->host_bodies)
    if (span_holds(body, at))
      return body;
  return NULL;
}

typedef struct {
  Parse *parse;
  unsigned launches;
} LaunchCount;

static enum CXChildVisitResult count_launch(CXCursor cursor, CXCursor parent, CXClientData data) {
  (void)parent;
  LaunchCount *count = data;
  const char *name = cursor.kind == CXCursor_CallExpr ? spelling_of(count->parse, cursor) : "";
  count->launches +=
      !strcmp(name, "__cudaPushCallConfiguration") || !strcmp(name, "cudaLaunchDevice");
  return CXChildVisit_Recurse;
}

// One bad declaration makes clang drop the statements that use it, with no further error.
static bool body_lost_code(Parse *parse, const Span *body) {
  CXFile file = clang_getFile(parse->tree, body->file);
  CXCursor function = clang_getCursor(
      parse->tree, clang_getLocation(parse->tree, file, body->end_line, body->end_column - 1));
  LaunchCount parsed = {.parse = parse};
  clang_visitChildren(function, count_launch, &parsed);
  unsigned written = 0;
  Strings tokens = tokens_in(parse, function);
  EACH (token, tokens) {
    written += !strcmp(*token, "<<<");
    if (!strcmp(*token, "__global__") || !strcmp(*token, "__device__"))
      return true;
  }
  return written > parsed.launches;
}

static const char *describe(Parse *parse, const Error *error) {
  if (!error->at.line)
    return error->message;
  return arena_printf(parse->arena, "%s:%u:%u: %s", error->at.file, error->at.line,
                      error->at.column, error->message);
}

// libclang points at the quote or the bracket.
static bool is_quoted(Parse *parse, CXSourceLocation location) {
  CXFile file = NULL;
  unsigned offset = 0;
  clang_getSpellingLocation(location, &file, NULL, NULL, &offset);
  const char *text = file ? clang_getFileContents(parse->tree, file, NULL) : NULL;
  return text && text[offset] == '"';
}

static bool may_hold_device_code(Parse *parse, const Error *header, CXSourceLocation location) {
  return !fnmatch("*.@(cu|cuh|inl|inc)'*", header->message, FNM_EXTMATCH) ||
         (!parse->device_bodies.count && is_quoted(parse, location));
}

static void add_unread(Parse *parse, const Error *error) {
  enum { MOST_KEPT = 64 };
  if (error->at.line && parse->unit.unread.count < MOST_KEPT)
    PUSH(parse->arena, parse->unit.unread, (Gap){GAP_UNREAD, error->at, error->message});
}

static const char *describe_missing_header(Parse *parse, const Error *first,
                                           const Error *with_code) {
  if (with_code->message)
    return arena_printf(parse->arena, "%s, and it may hold device code; give its folder with -I",
                        describe(parse, with_code));
  Error test = {find_undefined_switch(parse), "a macro that nothing defines switches device code"};
  if (!test.at.line)
    return NULL;
  add_unread(parse, &test);
  return arena_printf(parse->arena, "%s, after %s; give its folder with -I", describe(parse, &test),
                      describe(parse, first));
}

// nvcc reads the operands of an asm only where it is instantiated, so this one is in dead code.
static bool is_checked_late_by_nvcc(Parse *parse, CXDiagnostic diagnostic) {
  return strstr(take_string(parse, clang_getDiagnosticSpelling(diagnostic)),
                "invalid operand number in inline asm");
}

void find_errors(Parse *parse) {
  Error loss = {0}, missing = {0}, missing_code = {0};
  const Span *checked_body = NULL;
  CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(parse->tree);
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
    CXSourceLocation location;
    bool is_error = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
    parse->unit.errors += is_error;
    if (is_error && !is_checked_late_by_nvcc(parse, diagnostic) &&
        find_user_location(parse, diagnostic, &location)) {
      Error error = {span_of_range(parse, clang_getRange(location, location)),
                     take_string(parse, clang_getDiagnosticSpelling(diagnostic))};
      parse->has_errors = true;
      const Span *body = host_body_round(parse, &error.at);
      if (is_missing_header(&error)) {
        missing = missing.message ? missing : error;
        if (!missing_code.message && may_hold_device_code(parse, &error, location))
          missing_code = error;
      } else if (!loss.message &&
                 (!body || touches_a_launch(parse, location) ||
                  (!missing.message && has_category(parse, diagnostic, "Parse Issue")) ||
                  (body != checked_body && body_lost_code(parse, body)))) {
        loss = error;
      }
      if (!body && !is_missing_header(&error))
        add_unread(parse, &error);
      checked_body = body;
    }
    clang_disposeDiagnostic(diagnostic);
  }
  if (loss.message && missing.message)
    parse->unit.loss = arena_printf(parse->arena, "%s, after %s; give its folder with -I",
                                    describe(parse, &loss), describe(parse, &missing));
  else if (loss.message)
    parse->unit.loss = describe(parse, &loss);
  else if (missing.message)
    parse->unit.loss = describe_missing_header(parse, &missing, &missing_code);
}
