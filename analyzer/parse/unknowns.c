// Declares the names of PyTorch that its stand-ins lack, so that each costs only its own uses.
#include "analyzer/parse/cursors.h"
#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

#define NAME_CHARACTERS "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

typedef enum { KIND_NAMESPACE, KIND_TYPE, KIND_TYPE_TEMPLATE, KIND_FUNCTION, KIND_OBJECT } NameKind;

struct UnknownName {
  const char *name;
  NameKind kind;
  VEC(UnknownName *) members;
};

static UnknownName *member_named(Parse *parse, UnknownName *scope, const char *name, size_t length,
                                 NameKind kind) {
  EACH (member, scope->members)
    if (strlen((*member)->name) == length && !strncmp((*member)->name, name, length))
      return *member;
  UnknownName *member = NEW(parse->arena, UnknownName);
  *member = (UnknownName){arena_strndup(parse->arena, name, length), .kind = kind};
  PUSH(parse->arena, scope->members, member);
  return member;
}

// PyTorch's types have capitals, and its namespaces, functions and constants do not.
static NameKind kind_of_use(const char *name, size_t length, const UnknownName *scope) {
  const char *rest = name + length + strspn(name + length, " ");
  if (scope->kind != KIND_NAMESPACE)
    return *rest == '<' ? KIND_FUNCTION : KIND_OBJECT;
  if (after_prefix(rest, "::") && !isupper((unsigned char)*name))
    return KIND_NAMESPACE;
  if (*rest == '<')
    return rest[strcspn(rest, ">")] && rest[strcspn(rest, ">") + 1] == '(' &&
                   !isupper((unsigned char)*name)
               ? KIND_FUNCTION
               : KIND_TYPE_TEMPLATE;
  return isupper((unsigned char)*name) || isalpha((unsigned char)*rest) ? KIND_TYPE
         : *rest == '('                                                 ? KIND_FUNCTION
                                                                        : KIND_OBJECT;
}

// Adds `a::b::c`, as the user's text has it. With `is_namespace`, the last part is one too.
static void add_chain(Parse *parse, UnknownName *scope, const char *text, bool is_namespace) {
  for (size_t length; text && (length = strspn(text, NAME_CHARACTERS));
       text = after_prefix(text + length, "::"))
    scope = member_named(parse, scope, text, length,
                         is_namespace ? KIND_NAMESPACE : kind_of_use(text, length, scope));
}

static bool is_of_pytorch(const char *name) {
  size_t length = strspn(name, NAME_CHARACTERS);
  return (length == 2 && after_prefix(name, "at")) || (length == 3 && after_prefix(name, "c10")) ||
         (length == 5 && after_prefix(name, "torch"));
}

// NULL for a type that the stand-ins declare, which cannot be given more members.
static UnknownName *scope_named(Parse *parse, const char *name, bool is_namespace) {
  UnknownName *scope = parse->unknown_names;
  for (size_t length; name && (length = strspn(name, NAME_CHARACTERS));
       name = after_prefix(name + length, "::")) {
    size_t known = scope->members.count;
    UnknownName *member = member_named(parse, scope, name, length, KIND_NAMESPACE);
    if (!is_namespace && scope->members.count > known) {
      scope->members.count = known;
      return NULL;
    }
    scope = member;
  }
  return scope;
}

static void add_name(Parse *parse, const char *message, const char *text, size_t at) {
  const char *space = strstr(message, "' in namespace '"), *type = strstr(message, "' in '");
  const char *owner = space  ? space + strlen("' in namespace '")
                      : type ? type + strlen("' in '")
                             : NULL;
  const char *name = strchr(message, '\'');
  if (after_prefix(message, "no ") && owner && is_of_pytorch(owner)) {
    UnknownName *scope = scope_named(parse, owner, space);
    const char *use =
        strstr(text + at, arena_strndup(parse->arena, name + 1, strcspn(name + 1, "'")));
    if (scope && use)
      add_chain(parse, scope, use, false);
    return;
  }
  while (at && strchr(NAME_CHARACTERS ":", text[at - 1]))
    at--;
  bool wants_namespace = after_prefix(message, "expected namespace name");
  if ((wants_namespace || after_prefix(message, "expected class name")) && is_of_pytorch(text + at))
    add_chain(parse, parse->unknown_names, text + at, wants_namespace);
}

static const char *declarations_in(Arena *arena, const UnknownName *scope) {
  const char *text = "", *storage = scope->kind == KIND_NAMESPACE ? "" : "static ";
  EACH (each, scope->members) {
    const char *name = (*each)->name, *inner = declarations_in(arena, *each);
    NameKind kind = (*each)->kind;
    if (kind == KIND_NAMESPACE)
      text = arena_printf(arena, "%snamespace %s {\n%s}\n", text, name, inner);
    else if (kind == KIND_FUNCTION)
      text = arena_printf(arena, "%s__CUDALINT_UNKNOWN_FUNCTION(%s, %s)\n", text, storage, name);
    else if (kind == KIND_OBJECT)
      text = arena_printf(arena, "%s%sconst __cudalint::unknown %s = {};\n", text,
                          *storage ? "static constexpr " : "constexpr ", name);
    else
      text = arena_printf(arena,
                          "%s%sstruct %s : __cudalint::unknown {\nusing unknown::unknown;\n%s};\n",
                          text, kind == KIND_TYPE ? "" : "template <class...> ", name, inner);
  }
  return text;
}

const char *declare_unknown_names(Parse *parse) {
  if (!parse->compilation->torch_stand_ins.count)
    return "";
  if (!parse->unknown_names)
    parse->unknown_names = NEW(parse->arena, UnknownName);
  CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(parse->tree);
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getSpellingLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
    const char *text = file ? clang_getFileContents(parse->tree, file, NULL) : NULL;
    if (text)
      add_name(parse, take_string(parse, clang_getDiagnosticSpelling(diagnostic)), text, offset);
    clang_disposeDiagnostic(diagnostic);
  }
  const char *text = declarations_in(parse->arena, parse->unknown_names);
  return *text ? arena_printf(parse->arena,
                              "#pragma clang system_header\n#include \"unknown.h\"\n%s", text)
               : "";
}
