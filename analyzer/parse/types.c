#include "analyzer/parse/cursors.h"

#include <limits.h>
#include <string.h>

CXType type_of(CXCursor cursor) {
  return clang_getCanonicalType(clang_getCursorType(cursor));
}

bool is_reference(CXType type) {
  return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

// libclang crashes on taking the qualifiers off the type that an error left.
bool is_same_type(CXType a, CXType b) {
  return a.kind != CXType_Invalid && b.kind != CXType_Invalid &&
         clang_equalTypes(clang_getUnqualifiedType(a), clang_getUnqualifiedType(b));
}

bool is_array(CXType type) {
  return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
         type.kind == CXType_VariableArray || type.kind == CXType_DependentSizedArray;
}

bool is_dependent(CXType type) {
  return type.kind == CXType_Dependent || type.kind == CXType_Unexposed || type.kind == CXType_Auto;
}

Type ir_type(CXType type) {
  if (type.kind == CXType_Enum)
    type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  if (type.kind == CXType_Bool)
    return BOOL_TYPE;
  if (type.kind >= CXType_Char_U && type.kind <= CXType_Int128) {
    int64_t size = size_of(type);
    return (Type){TYPE_INTEGER, size < 8 ? (uint8_t)(size * 8) : 64, type.kind >= CXType_Char_S};
  }
  if ((type.kind >= CXType_Float && type.kind <= CXType_LongDouble) || type.kind == CXType_Float16)
    return (Type){TYPE_FLOAT, type.kind == CXType_Float ? 32 : 64, true};
  if (type.kind == CXType_Pointer || type.kind == CXType_NullPtr || is_reference(type))
    return POINTER_TYPE;
  return OTHER_TYPE;
}

int64_t size_of(CXType type) {
  // libclang cannot size its placeholder types, and is not safe to ask.
  bool has_layout = (type.kind >= CXType_Bool && type.kind <= CXType_NullPtr) ||
                    type.kind == CXType_Float16 || type.kind == CXType_BFloat16 ||
                    type.kind == CXType_Vector || type.kind == CXType_ExtVector ||
                    type.kind == CXType_Pointer || type.kind == CXType_Enum ||
                    type.kind == CXType_Record || type.kind == CXType_ConstantArray;
  long long size = has_layout ? clang_Type_getSizeOf(type) : 0;
  return size > 0 ? size : 0;
}

CXType element_type(CXType type) {
  return clang_getCanonicalType(is_array(type) ? clang_getArrayElementType(type)
                                               : clang_getPointeeType(type));
}

typedef struct {
  Arena *arena;
  Cursors found;
} Members;

static enum CXVisitorResult add_member(CXCursor member, CXClientData data) {
  Members *members = data;
  PUSH(members->arena, members->found, member);
  return CXVisit_Continue;
}

static Cursors members_of(Parse *parse, CXType record,
                          unsigned (*visit)(CXType, CXFieldVisitor, CXClientData)) {
  Members members = {.arena = parse->arena};
  if (record.kind == CXType_Record)
    visit(record, add_member, &members);
  return members.found;
}

Cursors fields_of(Parse *parse, CXType record) {
  return members_of(parse, record, clang_Type_visitFields);
}

Cursors bases_of(Parse *parse, CXType record) {
  return members_of(parse, record, clang_visitCXXBaseClasses);
}

Cursors methods_of(Parse *parse, CXType record) {
  return members_of(parse, record, clang_visitCXXMethods);
}

// Fields of base classes lie beside the class's own. A tuple inherits one field name from several
// numbered bases, so that number follows the name, after a '#'.
const char *field_name(Parse *parse, CXCursor field) {
  const char *name = spelling_of(parse, field);
  CXCursor owner = clang_getCursorSemanticParent(field);
  if (clang_Cursor_getNumTemplateArguments(owner) < 2 ||
      clang_Cursor_getTemplateArgumentKind(owner, 0) != CXTemplateArgumentKind_Integral)
    return name;
  return arena_printf(parse->arena, "%s#%lld", name,
                      clang_Cursor_getTemplateArgumentValue(owner, 0));
}

static bool is_anonymous(CXCursor record) {
  return clang_Cursor_isAnonymousRecordDecl(record) &&
         type_of(clang_getCursorSemanticParent(record)).kind == CXType_Record;
}

const FieldLayout *layout_of(Parse *parse, CXCursor field) {
  static const FieldLayout none;
  const FieldLayout *known = *slot_of(parse->arena, &parse->layouts, field);
  if (known)
    return known == &none ? NULL : known;
  CXCursor owner = clang_getCursorSemanticParent(field), record = owner;
  while (is_anonymous(record))
    record = clang_getCursorSemanticParent(record);
  long long bits = !size_of(type_of(record)) ? -1
                   : clang_equalCursors(owner, record)
                       ? clang_Cursor_getOffsetOfField(field)
                       : clang_Type_getOffsetOf(type_of(record), spelling_of(parse, field));
  FieldLayout *layout = bits < 0 ? NULL : NEW(parse->arena, FieldLayout);
  if (layout)
    *layout = (FieldLayout){bits / CHAR_BIT, size_of(type_of(field)), record.data[0]};
  *slot_of(parse->arena, &parse->layouts, field) = layout ? layout : (void *)&none;
  return layout;
}

int64_t offset_of_base(Parse *parse, CXType derived, CXType base) {
  if (is_same_type(derived, base))
    return 0;
  Cursors bases = size_of(derived) ? bases_of(parse, derived) : (Cursors){0};
  EACH (each, bases) {
    int64_t inner = offset_of_base(parse, type_of(*each), base);
    long long bits =
        inner < 0 ? -1 : clang_getOffsetOfBase(clang_getTypeDeclaration(derived), *each);
    if (bits >= 0)
      return bits / CHAR_BIT + inner;
  }
  return -1;
}

const char *class_name(Parse *parse, CXType type) {
  CXCursor declaration = clang_getTypeDeclaration(type);
  bool is_class = type.kind == CXType_Record || declaration.kind == CXCursor_ClassTemplate;
  return is_class ? qualified_name(parse, declaration) : NULL;
}
