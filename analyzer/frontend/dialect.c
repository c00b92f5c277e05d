// Rewrites what only nvcc's parser takes, without moving any other byte.
#include "analyzer/frontend/cursors.h"

#include <ctype.h>
#include <string.h>

// The end of three `symbol`s that may have blanks between them, or NULL.
static char *after_triple(char *at, char symbol) {
  for (int i = 0; i < 3; i++) {
    at += i ? strspn(at, " \t") : 0;
    if (*at++ != symbol)
      return NULL;
  }
  return at;
}

static void close_up(char *begin, const char *end) {
  memset(begin + 1, *begin, 2);
  memset(begin + 3, ' ', (size_t)(end - begin) - 3);
}

// Visual Studio's formatter writes a launch as `kernel << <1, 2 >> > ()`.
const char *with_joined_chevrons(Arena *arena, const char *text) {
  char *copy = arena_strdup(arena, text);
  for (char *opening = copy; (opening = strchr(opening, '<')); opening++) {
    char *inside = after_triple(opening, '<');
    for (char *closing = inside; closing && *closing && *closing != ';'; closing++) {
      const char *end = after_triple(closing, '>');
      if (!end || end[strspn(end, " \t\r\n\\")] != '(')
        continue;
      close_up(opening, inside);
      close_up(closing, end);
      opening = closing;
      break;
    }
  }
  return copy;
}

typedef struct {
  char *text;
  size_t at;
} Fault;

// nvcc only warns that the constructor of a __shared__ variable is not run. nvcc_compat.h defines
// the word that takes the keyword's place.
static bool repair_shared_object(Fault fault) {
  static const char keyword[] = "__shared__";
  int depth = 0;
  for (size_t at = fault.at; at--;) {
    if (!depth && strchr(";{", fault.text[at]))
      break;
    depth += (fault.text[at] == '}') - (fault.text[at] == '{');
    if (!strncmp(fault.text + at, keyword, strlen(keyword))) {
      fault.text[at + strlen(keyword) - 1] = 'v';
      return true;
    }
  }
  return false;
}

// nvcc takes a special register with a single percent sign.
static bool repair_register(Fault fault) {
  size_t at = fault.at;
  while (at && isalpha((unsigned char)fault.text[at]))
    at--;
  if (fault.text[at] != '%')
    return false;
  fault.text[at] = REPAIRED_PERCENT_SIGN;
  return true;
}

// nvcc takes asm operands with no comma between them.
static bool repair_operand_list(Fault fault) {
  size_t at = fault.at;
  while (at && isspace((unsigned char)fault.text[at - 1]))
    at--;
  if (fault.text[fault.at] != '"' || !at || fault.text[at - 1] != ')' ||
      !isblank((unsigned char)fault.text[fault.at - 1]))
    return false;
  fault.text[fault.at - 1] = ',';
  return true;
}

// nvcc takes a macro that expands to `#pragma unroll`.
static bool repair_pragma(Fault fault) {
  char *pragma = fault.text + fault.at;
  if (strncmp(pragma, "#pragma", strlen("#pragma")) != 0)
    return false;
  memset(pragma, ' ', strcspn(pragma, "\\\r\n"));
  return true;
}

static const struct {
  const char *message;
  bool (*apply)(Fault fault);
} repairs[] = {
    {"initialization is not supported for __shared__ variables", repair_shared_object},
    {"invalid % escape in inline assembly string", repair_register},
    {"expected ')'", repair_operand_list},
    {"expected expression", repair_pragma},
};

static char *editable_text(Parse *parse, UnsavedFiles *files, CXFile file) {
  const char *name = take_string(parse, clang_getFileName(file));
  size_t size = 0, at = 0;
  const char *text = clang_getFileContents(parse->tree, file, &size);
  while (at < files->count &&
         !clang_File_isEqual(clang_getFile(parse->tree, files->items[at].Filename), file))
    at++;
  if (at == files->count)
    PUSH(parse->arena, *files, (struct CXUnsavedFile){name, text, size});
  char *copy = memcpy(arena_alloc(parse->arena, size + 1), files->items[at].Contents, size);
  files->items[at].Contents = copy;
  return copy;
}

bool repair_errors(Parse *parse, UnsavedFiles *files) {
  bool has_changed = false;
  CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(parse->tree);
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
    const char *message = take_string(parse, clang_getDiagnosticSpelling(diagnostic));
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getSpellingLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
    for (size_t row = 0; file && row < COUNT_OF(repairs); row++)
      if (!strcmp(message, repairs[row].message))
        has_changed |= repairs[row].apply((Fault){editable_text(parse, files, file), offset});
    clang_disposeDiagnostic(diagnostic);
  }
  return has_changed;
}
