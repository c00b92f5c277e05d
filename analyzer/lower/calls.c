// Calls, in all the shapes that libclang gives them.
#include "analyzer/lower/lowering.h"

#include <string.h>

Value *function_value(Lowering *lowering, CXCursor declaration) {
  Function *function = function_of(lowering->parse, declaration);
  return pure_value(lowering->graph,
                    &(Value){.op = OP_FUNCTION, .type = POINTER_TYPE, .function = function});
}

// A template's pattern names all overloads. Library ones share a model, so any will do; of the
// user's, only one may fit the number of arguments, which is -1 if it is not known.
CXCursor choose_overload(Parse *parse, CXCursor reference, int argument_count) {
  CXCursor chosen = clang_getNullCursor(), from_library = chosen;
  for (unsigned i = 0; i < clang_getNumOverloadedDecls(reference); i++) {
    CXCursor candidate = clang_getOverloadedDecl(reference, i);
    if (!is_function(candidate))
      continue;
    if (is_in_library(candidate)) {
      from_library = candidate;
      continue;
    }
    const FunctionSource *source = function_of(parse, candidate)->source;
    if (argument_count >= 0 && clang_getNumOverloadedDecls(reference) > 1 &&
        source->parameters.count != (size_t)argument_count)
      continue;
    if (!clang_Cursor_isNull(chosen))
      return clang_getNullCursor();
    chosen = candidate;
  }
  return clang_Cursor_isNull(chosen) ? from_library : chosen;
}

static CXType parameter_type(Parse *parse, CXCursor callee, size_t position) {
  const FunctionSource *source = function_of(parse, callee)->source;
  return position < source->parameters.count ? type_of(source->parameters.items[position])
                                             : (CXType){0};
}

static Value *pass(Lowering *lowering, CXCursor argument, CXType parameter) {
  return is_reference(parameter) ? lower_address(lowering, argument)
                                 : lower_value(lowering, argument);
}

Value *default_argument(Lowering *lowering, CXCursor callee, unsigned position) {
  CXCursor parameter = clang_Cursor_getArgument(callee, position);
  CXCursor initializer = clang_Cursor_getVarDeclInitializer(parameter);
  return clang_Cursor_isNull(initializer) ? undefined(lowering->graph)
                                          : pass(lowering, initializer, type_of(parameter));
}

static bool is_defaulted(CXCursor argument) {
  return argument.kind == CXCursor_UnexposedExpr &&
         clang_Range_isNull(clang_getCursorExtent(argument));
}

static bool is_read_only(CXType parameter) {
  bool is_indirect = is_reference(parameter) || parameter.kind == CXType_Pointer;
  return is_indirect && clang_isConstQualifiedType(element_type(parameter));
}

// A local object has a member for each virtual method, which holds the override to call.
static const char *virtual_slot(Parse *parse, CXCursor method) {
  return arena_printf(parse->arena, "virtual %s",
                      take_string(parse, clang_getCursorDisplayName(method)));
}

static void fill_virtual_slots(Lowering *lowering, Value *object, CXType type) {
  Cursors bases = bases_of(lowering->parse, type), methods = methods_of(lowering->parse, type);
  EACH (base, bases)
    fill_virtual_slots(lowering, object, type_of(*base));
  EACH (method, methods)
    if (clang_CXXMethod_isVirtual(*method) && !is_in_library(*method))
      store_local(lowering,
                  field_address(lowering->graph, object, virtual_slot(lowering->parse, *method)),
                  function_value(lowering, *method));
}

static Operand emit_call(Lowering *lowering, const Call *call, Value *target, CXType signature) {
  Arena *arena = lowering->graph->arena;
  bool is_direct = is_function(call->callee);
  Values operands = {0};
  uint64_t read_only = is_direct && clang_CXXMethod_isConst(call->callee) ? 2 : 0;
  PUSH(arena, operands, target);
  if (call->object.value)
    PUSH(arena, operands, call->object.value);
  for (unsigned i = 0; i < call->arguments.count; i++) {
    CXCursor argument = call->arguments.items[i];
    CXType parameter = is_direct ? parameter_type(lowering->parse, call->callee, i)
                                 : clang_getCanonicalType(clang_getArgType(signature, i));
    if (is_read_only(parameter) && operands.count < 64)
      read_only |= (uint64_t)1 << operands.count;
    Value *value = is_direct && is_defaulted(argument) ? default_argument(lowering, call->callee, i)
                                                       : pass(lowering, argument, parameter);
    PUSH(arena, operands, value);
  }
  bool gives_place = is_reference(clang_getCanonicalType(
      is_direct ? clang_getCursorResultType(call->callee) : clang_getResultType(signature)));
  Value *result = emit(lowering, call->cursor, OP_CALL,
                       gives_place ? POINTER_TYPE : ir_type(type_of(call->cursor)),
                       (unsigned)operands.count, operands.items);
  result->read_only = read_only;
  if (is_direct && call->object.value && clang_Cursor_isDynamicCall(call->cursor))
    result->name = virtual_slot(lowering->parse, call->callee);
  return gives_place ? as_place(result, call->cursor) : as_value(result);
}

static bool copies_memberwise(CXCursor callee) {
  bool copies = clang_CXXConstructor_isCopyConstructor(callee) ||
                clang_CXXConstructor_isMoveConstructor(callee) ||
                clang_CXXMethod_isCopyAssignmentOperator(callee) ||
                clang_CXXMethod_isMoveAssignmentOperator(callee);
  return copies && (clang_CXXMethod_isDefaulted(callee) || is_in_library(callee));
}

static bool is_number_class(CXType type) {
  return type.kind == CXType_Record && size_of(type) && size_of(type) <= (int64_t)sizeof(uint64_t);
}

// The likes of __half are declared with no bodies. Their functions read what they are given by
// reference, and write it unless it is const, so they are given copies.
static Operand lower_on_copies(Lowering *lowering, const Call *call) {
  Arena *arena = lowering->graph->arena;
  Values operands = {0};
  Operand changed = {0};
  Value *copy = NULL;
  PUSH(arena, operands, function_value(lowering, call->callee));
  bool has_object = call->object.value;
  for (unsigned i = 0; i < call->arguments.count + has_object; i++) {
    bool is_object = has_object && !i;
    CXType type =
        is_object ? (CXType){0} : parameter_type(lowering->parse, call->callee, i - has_object);
    Operand operand = is_object ? call->object
                                : lower_expression(lowering, call->arguments.items[i - has_object]);
    bool is_changed = !copy && (is_object ? !clang_CXXMethod_isConst(call->callee)
                                          : is_reference(type) && !is_read_only(type));
    Value *value = is_object && call->callee.kind == CXCursor_Constructor
                       ? undefined(lowering->graph)
                       : read_operand(lowering, operand);
    if (is_changed) {
      changed = operand;
      value = copy = address_of(lowering, as_value(value));
    }
    PUSH(arena, operands, value);
  }
  Value *result = emit(lowering, call->cursor, OP_CALL, ir_type(type_of(call->cursor)),
                       (unsigned)operands.count, operands.items);
  if (copy)
    write_operand(lowering, changed, load_local(lowering, copy, OTHER_TYPE));
  return copy && is_reference(clang_getCursorResultType(call->callee)) ? changed : as_value(result);
}

static bool works_on_number_class(Parse *parse, const Call *call) {
  EACH (argument, call->arguments)
    if (is_defaulted(*argument))
      return false;
  if (call->object.value)
    return is_number_class(type_of(call->object.source));
  CXType first = parameter_type(parse, call->callee, 0);
  return call->arguments.count && is_reference(first) && is_number_class(element_type(first));
}

static Operand lower_direct_call(Lowering *lowering, const Call *call) {
  if (copies_memberwise(call->callee) && call->arguments.count && call->object.value) {
    write_operand(lowering, call->object, lower_value(lowering, call->arguments.items[0]));
    return call->object;
  }
  Function *callee = function_of(lowering->parse, call->callee);
  const Model *model = callee->is_library || !callee->has_body || has_user_models()
                           ? model_of(lowering->parse, call, callee->name)
                           : NULL;
  if (model && (callee->is_library || !callee->has_body || model->is_users))
    return lower_primitive(lowering, call, model);
  if (callee->is_library && !callee->has_body && callee->sides & SIDE_DEVICE &&
      works_on_number_class(lowering->parse, call))
    return lower_on_copies(lowering, call);
  int64_t number = 0;
  if (!call->arguments.count && !call->object.value && evaluate_integer(call->cursor, &number))
    return as_value(constant(lowering->graph, ir_type(type_of(call->cursor)), number));
  return emit_call(lowering, call, function_value(lowering, call->callee), (CXType){0});
}

static Operand lower_construction(Lowering *lowering, Call *call, Value *destination) {
  if (!destination) {
    destination = new_local(lowering, "temporary");
    store_local(lowering, destination, undefined(lowering->graph));
  }
  call->object = as_place(destination, call->cursor);
  call->object_type = type_of(call->cursor);
  if (is_array(call->object_type))
    return call->object;
  if (clang_CXXMethod_isDefaulted(call->callee) && !call->arguments.count)
    construct_by_default(lowering, call->cursor, destination, call->object_type);
  else
    lower_direct_call(lowering, call);
  if (address_root(destination)->op == OP_LOCAL && !is_in_library(call->callee))
    fill_virtual_slots(lowering, destination, call->object_type);
  return call->object;
}

static CXType object_type_of(Parse *parse, CXCursor object) {
  CXType type = type_of(stripped(parse, object));
  return type.kind == CXType_Pointer ? element_type(type) : type;
}

static void take_object_from_member(Lowering *lowering, Call *call, CXCursor member) {
  CXCursor object = written_object(lowering->parse, member);
  bool is_written = !clang_Cursor_isNull(object);
  call->object = as_place(lower_object(lowering, member), is_written ? object : member);
  if (is_written)
    call->object_type = object_type_of(lowering->parse, object);
}

static void take_object_from_arguments(Lowering *lowering, Call *call) {
  CXCursor object = call->arguments.items[0];
  call->object = as_place(lower_address(lowering, object), object);
  call->object_type = object_type_of(lowering->parse, object);
  call->arguments.items++;
  call->arguments.count--;
}

// The groups' methods are often static, and their models still need to know the group.
static Operand lower_static_method(Lowering *lowering, const Call *call, CXCursor member) {
  Call on_object = *call;
  take_object_from_member(lowering, &on_object, member);
  const Model *model =
      model_of(lowering->parse, &on_object, function_of(lowering->parse, call->callee)->name);
  return model ? lower_primitive(lowering, &on_object, model) : lower_direct_call(lowering, call);
}

static Operand lower_launch(Lowering *lowering, const Call *written, CXCursor kernel,
                            CXCursor shape) {
  Arena *arena = lowering->graph->arena;
  Call call = {.cursor = written->cursor, .callee = clang_getNullCursor()};
  PUSH(arena, call.arguments, kernel);
  // In code that may run on the device, as any lambda may, two placeholders precede the sizes.
  unsigned grid = strcmp(spelling_of(lowering->parse, shape), "cudaLaunchDevice") ? 0 : 2;
  PUSH(arena, call.arguments, clang_Cursor_getArgument(shape, grid));
  PUSH(arena, call.arguments, clang_Cursor_getArgument(shape, grid + 1));
  bool has_stream = clang_Cursor_getNumArguments(shape) > (int)grid + 3;
  if (has_stream)
    PUSH(arena, call.arguments, clang_Cursor_getArgument(shape, grid + 3));
  EACH (argument, written->arguments)
    PUSH(arena, call.arguments, *argument);
  return lower_primitive(lowering, &call,
                         model_named(lowering->parse, has_stream ? "<<<,,,>>>" : "<<<>>>"));
}

static CXCursor overloads_in(Parse *parse, CXCursor name) {
  Cursors parts = children_of(parse, name);
  EACH (part, parts)
    if (part->kind == CXCursor_OverloadedDeclRef)
      return *part;
  return clang_getNullCursor();
}

// A call whose callee the compiler has not chosen: through a pointer, or in a template's pattern.
static Operand lower_open_call(Lowering *lowering, Call *call, Cursors children) {
  Parse *parse = lowering->parse;
  Operand result;
  for (size_t i = 0; i < children.count && i < 2; i++) {
    CXCursor overloads = overloads_in(parse, children.items[i]);
    const char *name = spelling_of(parse, overloads);
    if (!strncmp(name, "operator", strlen("operator")) &&
        lower_named_operator(lowering, call->cursor, name + strlen("operator"), call->arguments,
                             &result))
      return result;
  }
  CXCursor target = stripped(parse, children.items[0]), overloads = overloads_in(parse, target);
  call->callee = clang_Cursor_isNull(overloads)
                     ? clang_getNullCursor()
                     : choose_overload(parse, overloads, (int)call->arguments.count);
  CXType signature = type_of(children.items[0]);
  bool is_method = target.kind == CXCursor_MemberRefExpr && signature.kind != CXType_Pointer;
  if (is_method && (!is_function(call->callee) || takes_this(call->callee)))
    take_object_from_member(lowering, call, target);
  if (is_function(call->callee))
    return lower_direct_call(lowering, call);
  const Model *model =
      is_method ? model_of(parse, call, dependent_member_name(lowering, target)) : NULL;
  if (model)
    return lower_primitive(lowering, call, model);
  Value *pointer =
      is_method ? undefined(lowering->graph) : lower_value(lowering, children.items[0]);
  return emit_call(lowering, call, pointer,
                   signature.kind == CXType_Pointer ? element_type(signature) : signature);
}

// Cursors for one expression differ if they were reached from different parents.
static bool is_same_expression(CXCursor a, CXCursor b) {
  return a.kind == b.kind && clang_equalRanges(clang_getCursorExtent(a), clang_getCursorExtent(b));
}

Operand lower_call(Lowering *lowering, CXCursor cursor, Value *destination) {
  Parse *parse = lowering->parse;
  Call call = {.cursor = cursor, .callee = clang_getCursorReferenced(cursor)};
  int count = clang_Cursor_getNumArguments(cursor);
  for (int i = 0; i < count; i++)
    PUSH(parse->arena, call.arguments, clang_Cursor_getArgument(cursor, (unsigned)i));
  Cursors children = expressions_in(parse, cursor);
  if (call.callee.kind == CXCursor_Constructor)
    return lower_construction(lowering, &call, destination);
  // With no child for a callee, it builds an object of a dependent type, or is an elided copy.
  if (count < 0 || children.count <= call.arguments.count)
    return children.count == 1 ? lower_expression(lowering, children.items[0])
                               : as_value(lower_unknown(lowering, cursor));
  if (children.count == call.arguments.count + 2 && children.items[1].kind == CXCursor_CallExpr)
    return lower_launch(lowering, &call, children.items[0], children.items[1]);
  if (!is_function(call.callee))
    return lower_open_call(lowering, &call, children);
  CXCursor target = stripped(parse, children.items[0]);
  bool is_operator = count > 0 && is_same_expression(children.items[0], call.arguments.items[0]);
  if (!is_operator && target.kind == CXCursor_CallExpr)
    return lower_open_call(lowering, &call, children);
  if (takes_this(call.callee) && is_operator)
    take_object_from_arguments(lowering, &call);
  else if (takes_this(call.callee))
    take_object_from_member(lowering, &call, target);
  else if (target.kind == CXCursor_MemberRefExpr && !is_operator && is_in_library(call.callee))
    return lower_static_method(lowering, &call, target);
  return lower_direct_call(lowering, &call);
}
