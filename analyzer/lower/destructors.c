// libclang shows no implicit destructor calls, so scopes and destructors get theirs from here.
#include "analyzer/lower/lowering.h"

#include <string.h>

static CXCursor written_destructor(Parse *parse, CXType type) {
  Cursors methods = methods_of(parse, type);
  EACH (method, methods)
    if (method->kind == CXCursor_Destructor && !clang_CXXMethod_isDefaulted(*method))
      return *method;
  return clang_getNullCursor();
}

static Cursors subobjects_of(Parse *parse, CXType type) {
  Cursors parts = bases_of(parse, type), fields = fields_of(parse, type);
  EACH (field, fields)
    PUSH(parse->arena, parts, *field);
  return parts;
}

// The libraries' own destructors free memory, and no rule cares; but for a guard of the current
// stream.
bool needs_destruction(Parse *parse, CXType type) {
  static const bool answers[] = {false, true};
  CXCursor declaration = clang_getTypeDeclaration(type);
  if (type.kind != CXType_Record)
    return false;
  if (is_in_library(declaration))
    return !strcmp(spelling_of(parse, declaration), "CUDAStreamGuard");
  const bool *known = *slot_of(parse->arena, &parse->destructible, declaration);
  if (known)
    return *known;
  bool answer = !clang_Cursor_isNull(written_destructor(parse, type));
  Cursors parts = subobjects_of(parse, type);
  EACH (part, parts)
    answer = answer || needs_destruction(parse, type_of(*part));
  *slot_of(parse->arena, &parse->destructible, declaration) = (void *)&answers[answer];
  return answer;
}

void destroy_members(Lowering *lowering, const Span *at, Value *address, CXType type) {
  Cursors parts = subobjects_of(lowering->parse, type);
  for (size_t i = parts.count; i--;) {
    CXCursor part = parts.items[i];
    destroy(lowering, at,
            part.kind == CXCursor_FieldDecl ? member_address(lowering, address, part) : address,
            type_of(part));
  }
}

void destroy(Lowering *lowering, const Span *at, Value *address, CXType type) {
  if (!needs_destruction(lowering->parse, type))
    return;
  CXCursor destructor = written_destructor(lowering->parse, type);
  if (clang_Cursor_isNull(destructor)) {
    destroy_members(lowering, at, address, type);
    return;
  }
  Value *operands[] = {function_value(lowering, destructor), address};
  emit(lowering, destructor, OP_CALL, OTHER_TYPE, 2, operands)->place.span = at;
}
