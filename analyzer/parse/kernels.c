// What it takes to launch a kernel: its spelling, its symbol, its bounds and its scalars.
#include "analyzer/parse/cursors.h"
#include "common/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SCALARS = 256, TENSOR_MAP_SIZE = 128 };

static const char *printed_heading(Parse *parse, CXCursor function) {
  CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
  const char *text = take_string(parse, clang_getCursorPrettyPrinted(function, policy));
  clang_PrintingPolicy_dispose(policy);
  return text;
}

// As nvcc_compat.h spells it.
static unsigned launch_bound(const char *heading) {
  static const char opening[] = "launch_bounds(sizeof(char[";
  const char *found = strstr(heading, opening);
  char *end = NULL;
  unsigned long bound = found ? strtoul(found + strlen(opening), &end, 10) : 0;
  return found && *end == ']' ? (unsigned)bound : 0;
}

// The heading has the template arguments, which the display name leaves out.
static const char *kernel_spelling(Parse *parse, CXCursor kernel, const char *name,
                                   const char *text) {
  if (clang_Cursor_getNumTemplateArguments(kernel) <= 0)
    return name;
  const char *opening = arena_printf(parse->arena, "%s<", spelling_of(parse, kernel));
  const char *begin = strstr(text, opening);
  if (!begin)
    return name;
  begin += strlen(opening);
  int length = 0;
  for (int depth = 1; begin[length] && depth; length++)
    depth += (begin[length] == '<') - (begin[length] == '>');
  return arena_printf(parse->arena, "%s<%.*s", name, length, begin);
}

// Types become float. NULL if it has a pack, a template or several integers that lack defaults.
static const char *guess_spelling(Parse *parse, CXCursor pattern, const char *name) {
  const char *list = "";
  unsigned integers = 0;
  Cursors children = children_of(parse, pattern);
  EACH (child, children) {
    if (child->kind < CXCursor_TemplateTypeParameter ||
        child->kind > CXCursor_TemplateTemplateParameter)
      continue;
    Strings tokens = tokens_in(parse, *child);
    if (lists_text(tokens, "="))
      break;
    bool is_type = child->kind == CXCursor_TemplateTypeParameter;
    TypeKind kind = is_type ? TYPE_FLOAT : ir_type(type_of(*child)).kind;
    if (lists_text(tokens, "...") || kind == TYPE_OTHER || type_of(*child).kind == CXType_Enum ||
        (kind == TYPE_INTEGER && integers++))
      return NULL;
    list = arena_printf(parse->arena, "%s%s%s", list, *list ? ", " : "",
                        is_type             ? "float"
                        : kind == TYPE_BOOL ? "true"
                                            : "#");
  }
  return pattern.kind == CXCursor_FunctionTemplate
             ? arena_printf(parse->arena, "%s<%s>", name, list)
             : NULL;
}

// A record is taken for more of its first scalar, and a class of two bytes for a half.
static void describe_pointee(Parse *parse, CXType type, Argument *pointer) {
  for (Cursors fields; size_of(type) != 2 || type.kind != CXType_Record;) {
    fields = fields_of(parse, type);
    if (!is_array(type) && !fields.count)
      break;
    type = is_array(type) ? element_type(type) : type_of(fields.items[0]);
  }
  TypeKind kind = ir_type(type).kind;
  pointer->number = size_of(type) ? size_of(type) : (int64_t)sizeof(float);
  pointer->role = kind == TYPE_POINTER                        ? ARGUMENT_HAS_POINTERS
                  : kind == TYPE_INTEGER || kind == TYPE_BOOL ? ARGUMENT_HAS_INTEGERS
                                                              : ARGUMENT_HAS_REALS;
}

static void add_scalars(Parse *parse, Function *kernel, Argument at, CXType type);

static void add_members(Parse *parse, Function *kernel, Argument at, CXType record) {
  Cursors bases = bases_of(parse, record), fields = fields_of(parse, record);
  EACH (base, bases) {
    Argument inner = at;
    inner.offset += (unsigned)offset_of_base(parse, record, type_of(*base));
    add_scalars(parse, kernel, inner, type_of(*base));
  }
  EACH (field, fields) {
    long long bits = clang_Cursor_getOffsetOfField(*field);
    Argument inner = {arena_printf(parse->arena, "%s.%s", at.name, field_name(parse, *field)),
                      at.parameter, .offset = at.offset + (unsigned)(bits / 8)};
    if (bits >= 0 && !clang_Cursor_isBitField(*field))
      add_scalars(parse, kernel, inner, type_of(*field));
  }
}

static void add_scalars(Parse *parse, Function *kernel, Argument at, CXType type) {
  TypeKind kind = ir_type(type).kind;
  const char *name = class_name(parse, type);
  at.size = (unsigned)size_of(type);
  at.role = kind == TYPE_FLOAT || is_dependent(type) ? ARGUMENT_IS_REAL : ARGUMENT_IS_SIZE;
  if (kernel->scalars.count == MOST_SCALARS)
    return;
  if (name && !strcmp(name, "CUtensorMap_st")) {
    at.role = ARGUMENT_IS_TENSOR_MAP;
  } else if (type.kind == CXType_Record && at.size) {
    add_members(parse, kernel, at, type);
    return;
  } else if (type.kind == CXType_ConstantArray) {
    unsigned step = (unsigned)size_of(element_type(type));
    for (unsigned i = 0; step && i < at.size / step && kernel->scalars.count < MOST_SCALARS; i++)
      add_scalars(parse, kernel,
                  (Argument){arena_printf(parse->arena, "%s.%u", at.name, i), at.parameter,
                             .offset = at.offset + i * step},
                  element_type(type));
    return;
  } else if (kind == TYPE_POINTER) {
    describe_pointee(parse, element_type(type), &at);
  } else if (type.kind == CXType_Enum) {
    at.role = ARGUMENT_IS_FIXED;
  }
  PUSH(parse->arena, kernel->scalars, at);
}

void describe_kernel(Parse *parse, CXCursor cursor, Cursors parameters, Function *kernel) {
  const char *heading = printed_heading(parse, cursor);
  kernel->link_name = take_string(parse, clang_getCursorUSR(cursor));
  kernel->most_threads = launch_bound(heading);
  if (kernel->is_template) {
    kernel->guessed_spelling = guess_spelling(parse, cursor, kernel->name);
  } else {
    kernel->spelling = kernel_spelling(parse, cursor, kernel->name, heading);
    kernel->symbol = clang_isInvalidDeclaration(cursor)
                         ? NULL
                         : take_string(parse, clang_Cursor_getMangling(cursor));
  }
  for (unsigned i = 0; !kernel->is_library && i < parameters.count; i++) {
    CXType type = type_of(parameters.items[i]);
    Argument at = {spelling_of(parse, parameters.items[i]), i, .size = sizeof(void *)};
    if (is_array(type)) {
      describe_pointee(parse, type, &at);
      PUSH(parse->arena, kernel->scalars, at);
    } else {
      add_scalars(parse, kernel, at, type);
    }
  }
}
