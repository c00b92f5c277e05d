// Rewrites what only nvcc's parser takes, without moving any other byte.
#include "analyzer/parse/cursors.h"
#include "common/base/text.h"

#include <ctype.h>
#include <stdlib.h>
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

// nvcc lets a constant expression name a static member through `this`.
static bool repair_constant_member(Fault fault) {
  char *line_end = fault.text + fault.at + strcspn(fault.text + fault.at, "\n");
  char *prefix = strstr(fault.text + fault.at, "this->");
  return prefix && prefix < line_end && memset(prefix, ' ', strlen("this->"));
}

// nvcc takes a constexpr template whose body can never be a constant.
static bool repair_constexpr_function(Fault fault) {
  static const char keyword[] = "constexpr";
  int depth = 0;
  bool is_in_heading = false; // Of a block round the fault.
  for (size_t at = fault.at; at--;) {
    char mark = fault.text[at];
    is_in_heading = mark == '{' ? !depth : is_in_heading && !strchr(";}", mark);
    depth += (mark == '}') - (mark == '{' && depth);
    const char *rest = is_in_heading ? after_prefix(fault.text + at, keyword) : NULL;
    if (rest && rest[strspn(rest, " ")] != '(')
      return memcpy(fault.text + at, "inline   ", strlen(keyword));
  }
  return false;
}

// A message may go on after these words.
static const struct {
  const char *message;
  bool (*apply)(Fault fault);
} repairs[] = {
    {"initialization is not supported for __shared__ variables", repair_shared_object},
    {"invalid % escape in inline assembly string", repair_register},
    {"expected ')'", repair_operand_list},
    {"expected expression", repair_pragma},
    {"constexpr if condition is not a constant expression", repair_constant_member},
    {"variable of non-literal type", repair_constexpr_function},
};

static struct CXUnsavedFile *editable_file(Parse *parse, UnsavedFiles *files, CXFile file) {
  const char *name = take_string(parse, clang_getFileName(file));
  size_t size = 0, at = 0;
  const char *text = clang_getFileContents(parse->tree, file, &size);
  while (at < files->count &&
         !clang_File_isEqual(clang_getFile(parse->tree, files->items[at].Filename), file))
    at++;
  if (at == files->count)
    PUSH(parse->arena, *files, (struct CXUnsavedFile){name, text, size});
  struct CXUnsavedFile *found = &files->items[at];
  found->Contents =
      memcpy(arena_alloc(parse->arena, found->Length + 1), found->Contents, found->Length);
  return found;
}

typedef struct {
  CXFile file;
  size_t at;
  const char *word;
} Insertion;
typedef VEC(Insertion) Insertions;

// Moves from the start of `Class<T>::member<N>` or `Alias::member<N>` to the member.
static bool find_member_template(const char *text, size_t *at) {
  const char *name = memmem(text + *at, strcspn(text + *at, "(;"), ">::", strlen(">::"));
  name = name ? name + 1 : memmem(text + *at, strcspn(text + *at, "<(;"), "::", strlen("::"));
  name = name ? name + strlen("::") : NULL;
  if (!name || name[strcspn(name, "<(;: ")] != '<')
    return false;
  *at = (size_t)(name - text);
  return true;
}

// nvcc does without the words that mark a dependent name, and finds more expressions constant. NULL
// if that is not the fault.
static const char *missing_keyword(const char *message, const char *text, size_t *at) {
  if (after_prefix(message, "missing 'typename'"))
    return "typename ";
  if (after_prefix(message, "explicit qualification required to use member"))
    return "this->";
  if (after_prefix(message, "static assertion expression is not an integral constant expression"))
    return "true || ";
  if (after_prefix(message, "use 'template' keyword"))
    return "template ";
  if (after_prefix(message, "missing 'template' keyword")) {
    find_member_template(text, at);
    return "template ";
  }
  bool is_overloaded =
      after_prefix(message, "reference to overloaded function could not be resolved");
  if (is_overloaded && find_member_template(text, at))
    return "template ";
  if (!is_overloaded &&
      !after_prefix(message, "reference to non-static member function must be called"))
    return NULL;
  const char *name =
      memmem(text + *at, strcspn(text + *at, "\n"), "operator()<", strlen("operator()<"));
  if (!name && *at && strchr(".>", text[*at - 1]) && text[*at + strcspn(text + *at, "<(; ")] == '<')
    name = text + *at;
  *at = name ? (size_t)(name - text) : *at;
  return name ? "template " : NULL;
}

// nvcc counts a pointer to void in bytes.
static const char *missing_cast(CXDiagnostic diagnostic, const char *message, const char *text,
                                size_t *at) {
  if (!after_prefix(message, "arithmetic on a pointer to void"))
    return NULL;
  bool assigns = text[*at + 1] == '=' || text[*at + 1] == text[*at];
  unsigned start = 0;
  clang_getSpellingLocation(clang_getRangeStart(clang_getDiagnosticRange(diagnostic, 0)), NULL,
                            NULL, NULL, &start);
  if (!start || start > *at)
    return NULL;
  *at = start;
  return assigns ? "(char *&)" : "(char *)";
}

// nvcc takes `x = {}` where clang cannot choose among the assignments, as for half2.
static const char *missing_type(Arena *arena, const char *message, const char *text, size_t *at) {
  const char *type =
      after_prefix(message, "use of overloaded operator '=' is ambiguous (with operand types '");
  size_t brace = *at + 1 + (type ? strspn(text + *at + 1, " \t") : 0);
  if (!type || text[*at] != '=' || text[brace] != '{')
    return NULL;
  const char *alias = after_prefix(type + strcspn(type, "'"), "' (aka '");
  type = alias ? alias : type;
  *at = brace;
  return arena_strndup(arena, type, strcspn(type, "'"));
}

static int latest_first(const void *left, const void *right) {
  const Insertion *a = left, *b = right;
  return (a->at < b->at) - (a->at > b->at);
}

// Only the columns of the rest of each line move.
static void insert_keywords(Parse *parse, UnsavedFiles *files, Insertions insertions) {
  qsort(insertions.items, insertions.count, sizeof *insertions.items, latest_first);
  EACH (each, insertions) {
    if (each > insertions.items && each[-1].at == each->at &&
        clang_File_isEqual(each[-1].file, each->file))
      continue;
    struct CXUnsavedFile *file = editable_file(parse, files, each->file);
    file->Contents = arena_printf(parse->arena, "%.*s%s%s", (int)each->at, file->Contents,
                                  each->word, file->Contents + each->at);
    file->Length = strlen(file->Contents);
  }
}

bool repair_errors(Parse *parse, UnsavedFiles *files) {
  bool has_changed = false;
  Insertions insertions = {0};
  CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(parse->tree);
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
    const char *message = take_string(parse, clang_getDiagnosticSpelling(diagnostic));
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getSpellingLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
    for (size_t row = 0; file && row < COUNT_OF(repairs); row++)
      if (after_prefix(message, repairs[row].message))
        has_changed |= repairs[row].apply(
            (Fault){(char *)editable_file(parse, files, file)->Contents, offset});
    Insertion insertion = {file, offset, NULL};
    const char *text = file ? clang_getFileContents(parse->tree, file, NULL) : NULL;
    insertion.word = text ? missing_keyword(message, text, &insertion.at) : NULL;
    if (text && !insertion.word)
      insertion.word = missing_type(parse->arena, message, text, &insertion.at);
    if (text && !insertion.word)
      insertion.word = missing_cast(diagnostic, message, text, &insertion.at);
    if (insertion.word)
      PUSH(parse->arena, insertions, insertion);
    clang_disposeDiagnostic(diagnostic);
  }
  if (insertions.count)
    insert_keywords(parse, files, insertions);
  return has_changed || insertions.count;
}
