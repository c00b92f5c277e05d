// Construction. libclang shows only what was written, so the implicit parts (members with no
// initialiser, default member initialisers) are made here.
#include "analyzer/lower/lowering.h"

#include <limits.h>

enum { MOST_ELEMENTS = 64 };

Value *member_address(Lowering *lowering, Value *object, CXCursor field) {
  Graph *graph = lowering->graph;
  // Members of an anonymous struct or union are named as if they were the outer class's own.
  CXCursor type = clang_getTypeDeclaration(type_of(field));
  if (clang_Cursor_isAnonymousRecordDecl(type))
    return object;
  CXCursor owner = clang_getCursorSemanticParent(field);
  bool is_overlaid = owner.kind == CXCursor_UnionDecl && !clang_Cursor_isAnonymousRecordDecl(owner);
  Value *bare_union =
      is_overlaid || owner.kind != CXCursor_UnionDecl ? NULL : local_of(lowering, owner);
  is_overlaid |= bare_union != NULL;
  Value *operands[] = {bare_union && address_root(object)->op != OP_GLOBAL ? bare_union : object,
                       name_value(graph, field_name(lowering->parse, field))};
  return pure_value(graph, &(Value){.op = OP_FIELD,
                                    .type = POINTER_TYPE,
                                    .number = is_overlaid,
                                    .layout = layout_of(lowering->parse, field),
                                    .operand_count = 2,
                                    .operands = operands});
}

Value *as_class(Lowering *lowering, Value *object, CXType from, CXType to) {
  if (from.kind != CXType_Record || to.kind != CXType_Record)
    return object;
  int64_t up = offset_of_base(lowering->parse, from, to);
  int64_t down = up < 0 ? offset_of_base(lowering->parse, to, from) : 0;
  if ((up <= 0 && down <= 0) || address_root(object)->op == OP_LOCAL)
    return object;
  return pure_value(lowering->graph, &(Value){.op = OP_BASE,
                                              .type = POINTER_TYPE,
                                              .number = up > 0 ? up : -down,
                                              .operand_count = 1,
                                              .operands = &object});
}

static void store_at(Lowering *lowering, CXCursor at, Value *address, CXType type, Value *value) {
  if (address_root(address)->op == OP_LOCAL)
    store_local(lowering, address, value);
  else
    emit(lowering, at, OP_STORE, value->type, 2, (Value *[]){address, value})->number =
        is_reference(type) ? POINTER_TYPE.bits / CHAR_BIT : size_of(type);
}

static CXCursor default_initializer(Parse *parse, CXCursor field) {
  Cursors expressions = expressions_in(parse, field);
  if (!expressions.count || clang_Cursor_isBitField(field))
    return clang_getNullCursor();
  // An array's bound and a template's argument are expressions too, but they stand before the name
  // or do not have the field's type.
  CXCursor last = LAST(expressions);
  bool has_type = is_same_type(type_of(last), type_of(field));
  return has_type ? last : clang_getNullCursor();
}

static void initialize_field_by_default(Lowering *lowering, CXCursor at, Value *object,
                                        CXCursor field) {
  CXCursor initializer = default_initializer(lowering->parse, field);
  Value *address = member_address(lowering, object, field);
  if (clang_Cursor_isNull(initializer)) {
    construct_by_default(lowering, at, address, type_of(field));
    return;
  }
  Value *outer_self = lowering->self;
  CXCursor outer_closure = lowering->closure;
  lowering->self = object;
  lowering->closure = clang_getNullCursor();
  initialize(lowering, address, type_of(field), initializer);
  lowering->self = outer_self;
  lowering->closure = outer_closure;
}

// `first` may be NULL. The other arguments have their defaults.
static void call_constructor(Lowering *lowering, CXCursor at, CXCursor constructor, Value *address,
                             Value *first) {
  Arena *arena = lowering->parse->arena;
  Values operands = {0};
  PUSH(arena, operands, function_value(lowering, constructor));
  PUSH(arena, operands, address);
  for (int i = 0; i < clang_Cursor_getNumArguments(constructor); i++) {
    Value *argument = !i && first ? first : default_argument(lowering, constructor, (unsigned)i);
    PUSH(arena, operands, argument);
  }
  emit(lowering, at, OP_CALL, OTHER_TYPE, (unsigned)operands.count, operands.items);
}

void construct_by_default(Lowering *lowering, CXCursor at, Value *address, CXType type) {
  Parse *parse = lowering->parse;
  Cursors methods = methods_of(parse, type), bases = bases_of(parse, type);
  EACH (method, methods) {
    if (!clang_CXXConstructor_isDefaultConstructor(*method) || clang_CXXMethod_isDefaulted(*method))
      continue;
    call_constructor(lowering, at, *method, address, NULL);
    return;
  }
  EACH (base, bases)
    construct_by_default(lowering, at, as_class(lowering, address, type, type_of(*base)),
                         type_of(*base));
  Cursors fields = fields_of(parse, type);
  EACH (field, fields)
    initialize_field_by_default(lowering, at, address, *field);
}

static bool is_subobject_list(CXCursor element, CXType type) {
  CXType given = type_of(element);
  return element.kind == CXCursor_InitListExpr || (!is_array(type) && type.kind != CXType_Record) ||
         given.kind == type.kind;
}

// A list shows a number as it was written, without the constructor that makes it a dim3.
static bool construct_from_number(Lowering *lowering, CXCursor number, Value *address,
                                  CXType type) {
  Cursors methods = methods_of(lowering->parse, type);
  EACH (method, methods) {
    if (!clang_CXXConstructor_isConvertingConstructor(*method) ||
        clang_Cursor_getNumArguments(*method) < 1 ||
        ir_type(type_of(clang_Cursor_getArgument(*method, 0))).kind !=
            ir_type(type_of(number)).kind ||
        ir_type(type_of(number)).kind != TYPE_INTEGER)
      continue;
    call_constructor(lowering, number, *method, address, lower_value(lowering, number));
    return true;
  }
  return false;
}

// Takes elements from the front of `rest`, since the braces round a subobject may be left out.
static void fill(Lowering *lowering, CXCursor list, Value *address, CXType type, Cursors *rest);

static void fill_subobject(Lowering *lowering, CXCursor list, Value *address, CXType type,
                           Cursors *rest) {
  CXCursor element = rest->items[0];
  size_t before = rest->count;
  bool is_built =
      type.kind == CXType_Record && construct_from_number(lowering, element, address, type);
  if (!is_built && !is_subobject_list(element, type) && bases_of(lowering->parse, type).count == 0)
    fill(lowering, list, address, type, rest);
  if (rest->count != before)
    return;
  rest->items++;
  rest->count--;
  if (!is_built)
    initialize(lowering, address, type, element);
}

static bool is_designated(CXCursor element) {
  return element.kind == CXCursor_UnexposedExpr && has_child(element, CXCursor_MemberRef);
}

static void fill_designated(Lowering *lowering, Value *address, CXCursor element) {
  Cursors parts = children_of(lowering->parse, element);
  CXType type = {0};
  EACH (part, parts) {
    if (part->kind != CXCursor_MemberRef)
      continue;
    CXCursor field = clang_getCursorReferenced(*part);
    address = member_address(lowering, address, field);
    type = type_of(field);
  }
  initialize(lowering, address, type, LAST(parts));
}

static void fill(Lowering *lowering, CXCursor list, Value *address, CXType type, Cursors *rest) {
  Graph *graph = lowering->graph;
  if (is_array(type)) {
    CXType element = element_type(type);
    for (int64_t i = 0; rest->count && i != clang_getArraySize(type); i++)
      fill_subobject(
          lowering, list,
          indexed(graph, OP_ELEMENT, address, constant(graph, INDEX_TYPE, i), size_of(element)),
          element, rest);
    return;
  }
  Cursors bases = bases_of(lowering->parse, type), fields = fields_of(lowering->parse, type);
  EACH (base, bases)
    if (rest->count)
      fill_subobject(lowering, list, as_class(lowering, address, type, type_of(*base)),
                     type_of(*base), rest);
  EACH (field, fields) {
    if (rest->count && !is_designated(rest->items[0]))
      fill_subobject(lowering, list, member_address(lowering, address, *field), type_of(*field),
                     rest);
    else if (clang_getTypeDeclaration(type).kind != CXCursor_UnionDecl)
      initialize_field_by_default(lowering, list, address, *field);
  }
  for (; rest->count && is_designated(rest->items[0]); rest->items++, rest->count--)
    fill_designated(lowering, address, rest->items[0]);
}

// In a template's pattern no constructor has been chosen. A library class may still have a model.
static void initialize_dependent(Lowering *lowering, Value *address, CXType type, CXCursor list) {
  Call call = {.cursor = list,
               .callee = clang_getNullCursor(),
               .object = as_place(address, list),
               .object_type = type,
               .arguments = expressions_in(lowering->parse, list)};
  const Model *model = model_of(lowering->parse, &call, NULL);
  if (model)
    lower_primitive(lowering, &call, model);
  else if (class_name(lowering->parse, type) || call.arguments.count > 1)
    store_at(lowering, list, address, type, lower_unknown(lowering, list));
  else
    store_at(lowering, list, address, type,
             call.arguments.count ? lower_value(lowering, call.arguments.items[0])
                                  : constant(lowering->graph, ir_type(type), 0));
}

static void initialize_from_list(Lowering *lowering, Value *address, CXType type, CXCursor list) {
  Cursors elements = expressions_in(lowering->parse, list);
  bool is_aggregate = is_array(type) || type.kind == CXType_Record;
  if (elements.count == 1 &&
      (!is_aggregate || clang_equalTypes(type_of(elements.items[0]), type))) {
    initialize(lowering, address, type, elements.items[0]);
  } else if (elements.count > MOST_ELEMENTS) {
    store_at(lowering, list, address, type, emit(lowering, list, OP_OPAQUE, OTHER_TYPE, 0, NULL));
  } else {
    store_at(lowering, list, address, type, constant(lowering->graph, ir_type(type), 0));
    fill(lowering, list, address, type, &elements);
  }
}

// Looks through what only wraps a temporary, so that a constructor builds the object in place.
static CXCursor without_wrappers(Parse *parse, CXCursor initializer) {
  for (;;) {
    CXCursor inner = stripped(parse, initializer);
    if (inner.kind != CXCursor_CXXFunctionalCastExpr)
      return inner;
    Cursors operand = expressions_in(parse, inner);
    if (!operand.count)
      return inner;
    initializer = LAST(operand);
  }
}

void initialize(Lowering *lowering, Value *address, CXType type, CXCursor initializer) {
  if (clang_Cursor_isNull(initializer))
    return;
  bool is_list = initializer.kind == CXCursor_InitListExpr;
  bool is_parenthesized =
      initializer.kind == CXCursor_UnexposedExpr && type_of(initializer).kind == CXType_Invalid;
  if (is_reference(type)) {
    Cursors inner =
        is_list || is_parenthesized ? expressions_in(lowering->parse, initializer) : (Cursors){0};
    store_at(lowering, initializer, address, type,
             lower_address(lowering, inner.count == 1 ? inner.items[0] : initializer));
    return;
  }
  if (is_dependent(type) && (is_list || is_parenthesized)) {
    initialize_dependent(lowering, address, type, initializer);
    return;
  }
  bool is_object = is_array(type) || type.kind == CXType_Record;
  CXCursor inner = is_object ? without_wrappers(lowering->parse, initializer) : initializer;
  if (inner.kind == CXCursor_InitListExpr || inner.kind == CXCursor_CXXParenListInitExpr)
    initialize_from_list(lowering, address, type, inner);
  else if (inner.kind == CXCursor_CallExpr &&
           clang_getCursorReferenced(inner).kind == CXCursor_Constructor)
    lower_call(lowering, inner, address);
  else
    store_at(lowering, initializer, address, type,
             unary(lowering->graph, OP_CAST, ir_type(type), lower_value(lowering, initializer)));
}

static const CXCursor *written_initializer(Cursors children, CXCursor field) {
  for (size_t i = 0; i + 1 < children.count; i++)
    if (children.items[i].kind == CXCursor_MemberRef &&
        clang_equalCursors(clang_getCursorReferenced(children.items[i]), field))
      return &children.items[i + 1];
  return NULL;
}

void initialize_members(Lowering *lowering, CXCursor constructor) {
  Parse *parse = lowering->parse;
  CXType type = type_of(clang_getCursorSemanticParent(constructor));
  Cursors children = children_of(parse, constructor), bases = bases_of(parse, type);
  bool builds_a_base = false;
  for (size_t i = 1; i < children.count; i++) {
    CXCursor child = children.items[i];
    if (!clang_isExpression(child.kind) || children.items[i - 1].kind == CXCursor_MemberRef ||
        type_of(child).kind != CXType_Record)
      continue;
    initialize(lowering, as_class(lowering, lowering->self, type, type_of(child)), type_of(child),
               child);
    if (clang_equalTypes(type_of(child), type))
      return;
    builds_a_base = true;
  }
  EACH (base, bases)
    if (!builds_a_base)
      construct_by_default(lowering, constructor,
                           as_class(lowering, lowering->self, type, type_of(*base)),
                           type_of(*base));
  Cursors fields = fields_of(parse, type);
  // A template's pattern has no type to list the fields of.
  EACH (child, children)
    if (type.kind != CXType_Record && child->kind == CXCursor_MemberRef)
      PUSH(parse->arena, fields, clang_getCursorReferenced(*child));
  EACH (field, fields) {
    const CXCursor *written = written_initializer(children, *field);
    if (written)
      initialize(lowering, member_address(lowering, lowering->self, *field), type_of(*field),
                 *written);
    else
      initialize_field_by_default(lowering, constructor, lowering->self, *field);
  }
}
