// Declarations of variables, and the names that refer to them.
#include "analyzer/lower/lowering.h"

#include <string.h>

static Value *builtin_coordinates(Lowering *lowering, const char *name) {
  static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
  Graph *graph = lowering->graph;
  for (unsigned i = 0; i < COUNT_OF(names); i++)
    if (!strcmp(name, names[i]))
      return coordinates(graph, (Value *[]){special(graph, i * AXES), special(graph, i * AXES + 1),
                                            special(graph, i * AXES + 2)});
  return NULL;
}

static enum CXChildVisitResult stop_at_kernel(CXCursor cursor, CXCursor parent, CXClientData data) {
  (void)parent, (void)data;
  bool names_kernel = cursor.kind == CXCursor_DeclRefExpr &&
                      has_child(clang_getCursorReferenced(cursor), CXCursor_CUDAGlobalAttr);
  return names_kernel ? CXChildVisit_Break : CXChildVisit_Recurse;
}

// Constant launch shapes and tables of kernels are worth knowing, so each use builds them afresh.
static bool stands_for_its_initializer(CXCursor variable, CXCursor initializer) {
  enum { LARGEST_CONSTANT = 64 };
  if (clang_Cursor_isNull(initializer) || is_in_library(variable))
    return false;
  CXType type = type_of(variable);
  if (clang_isConstQualifiedType(type) && type.kind == CXType_Record)
    return size_of(type) <= LARGEST_CONSTANT;
  return clang_visitChildren(variable, stop_at_kernel, NULL);
}

static Operand static_variable(Lowering *lowering, CXCursor declaration, CXCursor use) {
  const Variable *variable = variable_of(lowering->parse, declaration);
  Value *builtin =
      is_in_library(declaration) ? builtin_coordinates(lowering, variable->name) : NULL;
  if (builtin)
    return as_value(builtin);
  CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
  if (!lowering->is_in_static_initializer && stands_for_its_initializer(declaration, initializer)) {
    Value *copy = new_local(lowering, variable->name);
    lowering->is_in_static_initializer = true;
    initialize(lowering, copy, type_of(declaration), initializer);
    lowering->is_in_static_initializer = false;
    return as_place(copy, use);
  }
  return as_place(pure_value(lowering->graph,
                             &(Value){.op = OP_GLOBAL, .type = POINTER_TYPE, .variable = variable}),
                  use);
}

Operand variable_operand(Lowering *lowering, CXCursor variable, CXCursor use) {
  CXType type = type_of(variable);
  Value *address = local_of(lowering, variable);
  int64_t number = 0;
  if (!address && variable.kind == CXCursor_VarDecl && clang_isConstQualifiedType(type) &&
      !clang_isVolatileQualifiedType(type) && evaluate_integer(variable, &number))
    return as_value(constant(lowering->graph, ir_type(type), number));
  // libclang does not expose the specialisations of a variable template.
  if (!address && variable.kind == CXCursor_UnexposedDecl && evaluate_integer(use, &number))
    return as_value(constant(lowering->graph, ir_type(type_of(use)), number));
  if (!address && has_static_storage(variable))
    return static_variable(lowering, variable, use);
  if (!address)
    return as_place(captured_address(lowering, spelling_of(lowering->parse, variable)), use);
  // A parameter written as an array is a pointer.
  if (variable.kind == CXCursor_ParmDecl && is_array(type_of(use)) && !is_reference(type))
    return as_value(load_local(lowering, address, POINTER_TYPE));
  return as_place(is_reference(type) ? load_local(lowering, address, POINTER_TYPE) : address, use);
}

Operand lower_reference(Lowering *lowering, CXCursor reference) {
  Graph *graph = lowering->graph;
  CXCursor target = clang_getCursorReferenced(reference);
  Type type = ir_type(type_of(reference));
  if (target.kind == CXCursor_VarDecl || target.kind == CXCursor_ParmDecl ||
      target.kind == CXCursor_UnexposedDecl)
    return variable_operand(lowering, target, reference);
  // A template's argument stands under the name of its parameter.
  Cursors argument = expressions_in(lowering->parse, reference);
  bool is_parameter = target.kind == CXCursor_NonTypeTemplateParameter;
  if (argument.count == 1 && (is_parameter || clang_isInvalid(target.kind)) &&
      !is_dependent(type_of(reference)))
    return lower_expression(lowering, argument.items[0]);
  if (target.kind == CXCursor_OverloadedDeclRef)
    target = choose_overload(lowering->parse, target, -1);
  if (is_function(target))
    return as_value(function_value(lowering, target));
  const char *name = spelling_of(lowering->parse, target);
  int64_t number = 0;
  if (target.kind == CXCursor_EnumConstantDecl && evaluate_integer(reference, &number)) {
    lowering->parse->unit.mentions_cooperative |= !strcmp(name, "cudaLaunchAttributeCooperative") ||
                                                  !strcmp(name, "CU_LAUNCH_ATTRIBUTE_COOPERATIVE");
    lowering->parse->unit.mentions_early_start |=
        !strcmp(name, "cudaLaunchAttributeProgrammaticStreamSerialization") ||
        !strcmp(name, "CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION");
    return as_value(constant(graph, type, number));
  }
  return as_value(
      mix(graph, *name ? name : dependent_member_name(lowering, reference), type, 0, NULL));
}

Value *local_of(Lowering *lowering, CXCursor declaration) {
  return *slot_of(lowering->graph->arena, &lowering->locals, declaration);
}

void declare_local(Lowering *lowering, CXCursor declaration, Value *address) {
  *slot_of(lowering->graph->arena, &lowering->locals, declaration) = address;
}

static void lower_structured_binding(Lowering *lowering, CXCursor declaration) {
  Parse *parse = lowering->parse;
  Cursors initializer = expressions_in(parse, declaration);
  if (!initializer.count)
    return;
  CXType type = type_of(declaration);
  Value *whole = new_local(lowering, "bindings");
  initialize(lowering, whole, type, LAST(initializer));
  if (is_reference(type)) {
    whole = load_local(lowering, whole, POINTER_TYPE);
    type = element_type(type);
  }
  Cursors fields = fields_of(parse, type), children = children_of(parse, declaration);
  size_t position = 0;
  EACH (binding, children) {
    if (binding->kind != CXCursor_UnexposedDecl)
      continue;
    declare_local(lowering, *binding,
                  position < fields.count
                      ? member_address(lowering, whole, fields.items[position])
                      : field_address(lowering->graph, whole, spelling_of(parse, *binding)));
    position++;
  }
}

void lower_declaration(Lowering *lowering, CXCursor declaration) {
  if (declaration.kind == CXCursor_UnexposedDecl)
    lower_structured_binding(lowering, declaration);
  // libclang hides the variable that a bare `union { ... };` declares.
  if (declaration.kind == CXCursor_UnionDecl) {
    Value *storage = new_local(lowering, "union");
    declare_local(lowering, declaration, storage);
    store_local(lowering, storage, undefined(lowering->graph));
  }
  if (declaration.kind != CXCursor_VarDecl || has_static_storage(declaration))
    return;
  Value *address = new_local(lowering, spelling_of(lowering->parse, declaration));
  declare_local(lowering, declaration, address);
  if (clang_isInvalidDeclaration(declaration)) {
    store_local(lowering, address, emit(lowering, declaration, OP_UNKNOWN, OTHER_TYPE, 0, NULL));
    return;
  }
  CXType type = type_of(declaration);
  CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
  int64_t number = 0;
  bool is_fixed = clang_isConstQualifiedType(type) && !clang_Cursor_isNull(initializer) &&
                  stripped(lowering->parse, initializer).kind == CXCursor_CallExpr &&
                  evaluate_integer(declaration, &number);
  store_local(lowering, address,
              is_fixed ? constant(lowering->graph, ir_type(type), number)
                       : undefined(lowering->graph));
  if (!is_fixed && !clang_Cursor_isNull(initializer))
    initialize(lowering, address, type, initializer);
  if (needs_destruction(lowering->parse, type))
    PUSH(lowering->graph->arena, lowering->cleanups,
         (Cleanup){address, type, span_of(lowering->parse, declaration), lowering->scope});
}
