// Functions and variables of the IR, made once for each declaration.
#include "analyzer/parse/cursors.h"

#include "common/base/files.h"
#include <string.h>

bool takes_this(CXCursor function) {
  enum CXCursorKind kind = function.kind == CXCursor_FunctionTemplate
                               ? clang_getTemplateCursorKind(function)
                               : function.kind;
  return kind != CXCursor_FunctionDecl && !clang_CXXMethod_isStatic(function);
}

static Cursors parameters_of(Parse *parse, CXCursor function, Cursors children) {
  Cursors parameters = {0};
  int count = clang_Cursor_getNumArguments(function);
  for (int i = 0; i < count; i++)
    PUSH(parse->arena, parameters, clang_Cursor_getArgument(function, (unsigned)i));
  EACH (child, children)
    if (count < 0 && child->kind == CXCursor_ParmDecl)
      PUSH(parse->arena, parameters, *child);
  return parameters;
}

static Parameter describe_parameter(Parse *parse, CXCursor parameter, bool is_of_kernel) {
  CXType type = type_of(parameter);
  TypeKind kind = ir_type(type).kind;
  Parameter result = {.name = spelling_of(parse, parameter), .type = ""};
  result.kind = kind == TYPE_POINTER || is_array(type) ? PARAMETER_POINTER
                : kind == TYPE_OTHER                   ? PARAMETER_OTHER
                                                       : PARAMETER_SCALAR;
  if (is_of_kernel && is_array(type))
    result.type = arena_printf(parse->arena, "%s *",
                               take_string(parse, clang_getTypeSpelling(element_type(type))));
  else if (is_of_kernel)
    result.type = take_string(parse, clang_getTypeSpelling(type));
  return result;
}

static bool is_pattern(CXCursor function) {
  for (CXCursor scope = function; clang_isDeclaration(scope.kind);
       scope = clang_getCursorSemanticParent(scope))
    if (scope.kind == CXCursor_FunctionTemplate || scope.kind == CXCursor_ClassTemplate ||
        scope.kind == CXCursor_ClassTemplatePartialSpecialization)
      return true;
  return false;
}

static const char *real_path(Parse *parse, const char *path) {
  const char **slot = (const char **)map_slot(parse->arena, &parse->real_paths, path, strlen(path));
  return *slot = *slot ? *slot : resolved_path(parse->arena, path);
}

static Definition *definition_of(Parse *parse, const Function *function) {
  const Span *at = &function->at;
  const char *own_name = strrchr(function->name, ':');
  const char *key = arena_printf(
      parse->arena, "%s:%u:%u%s", function->is_library ? at->file : real_path(parse, at->file),
      at->end_line, at->end_column, own_name ? own_name : function->name);
  void **slot = map_slot(parse->arena, &parse->definitions, key, strlen(key));
  if (!*slot) {
    Definition *definition = NEW(parse->arena, Definition);
    definition->key = key;
    *slot = definition;
    if (!function->is_library)
      PUSH(parse->arena, parse->unit.definitions, definition);
  }
  return *slot;
}

static void read_attributes_and_body(Function *function, Cursors children) {
  EACH (child, children) {
    function->is_kernel |= child->kind == CXCursor_CUDAGlobalAttr;
    function->has_body |=
        child->kind == CXCursor_CompoundStmt || child->kind == CXCursor_CXXTryStmt;
    if (child->kind == CXCursor_CUDAGlobalAttr || child->kind == CXCursor_CUDADeviceAttr)
      function->sides |= SIDE_DEVICE;
    if (child->kind == CXCursor_CUDAHostAttr)
      function->sides |= SIDE_HOST;
  }
  if (!function->sides)
    function->sides = SIDE_HOST;
}

static Function *new_function(Parse *parse, CXCursor cursor) {
  Function *function = NEW(parse->arena, Function);
  FunctionSource *source = NEW(parse->arena, FunctionSource);
  Cursors children = children_of(parse, cursor);
  *source = (FunctionSource){parse, cursor, parameters_of(parse, cursor, children)};
  *function = (Function){.name = qualified_name(parse, cursor),
                         .at = *span_of(parse, cursor),
                         .is_library = is_in_library(cursor),
                         .is_template = is_pattern(cursor),
                         .source = source};
  function->is_in_main_file = !function->is_library && is_in_main_file(parse, cursor);
  function->definition = definition_of(parse, function);
  function->definition->is_instantiated |= !function->is_template;
  read_attributes_and_body(function, children);
  if (takes_this(cursor))
    PUSH(parse->arena, function->parameters, (Parameter){"this", "", PARAMETER_POINTER});
  EACH (parameter, source->parameters)
    PUSH(parse->arena, function->parameters,
         describe_parameter(parse, *parameter, function->is_kernel));
  if (function->is_kernel)
    describe_kernel(parse, cursor, source->parameters, function);
  else if (function->sides & SIDE_HOST)
    describe_host_parameters(parse, source->parameters, function);
  return function;
}

Function *function_of(Parse *parse, CXCursor declaration) {
  Function *function = *slot_of(parse->arena, &parse->functions, declaration);
  if (function)
    return function;
  CXCursor definition = clang_getCursorDefinition(declaration);
  function = new_function(parse, is_function(definition) ? definition : declaration);
  *slot_of(parse->arena, &parse->functions, declaration) = function;
  if (function->is_kernel && function->has_body && !function->is_library)
    PUSH(parse->arena, parse->unit.functions, function);
  return function;
}

bool has_static_storage(CXCursor variable) {
  return variable.kind == CXCursor_VarDecl &&
         (clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 ||
          has_child(variable, CXCursor_CUDASharedAttr));
}

static Space space_of_variable(Parse *parse, CXCursor declaration) {
  Space space = SPACE_HOST;
  Cursors children = children_of(parse, declaration);
  EACH (child, children) {
    const char *annotation = child->kind == CXCursor_AnnotateAttr ? spelling_of(parse, *child) : "";
    if (child->kind == CXCursor_CUDASharedAttr || !strcmp(annotation, "shared"))
      return SPACE_SHARED;
    if (child->kind == CXCursor_CUDAConstantAttr)
      return SPACE_CONSTANT;
    if (!strcmp(annotation, "managed"))
      return SPACE_MAPPED;
    if (child->kind == CXCursor_CUDADeviceAttr)
      space = SPACE_GLOBAL;
  }
  return space;
}

const Variable *variable_of(Parse *parse, CXCursor declaration) {
  void **slot = slot_of(parse->arena, &parse->variables, declaration);
  if (!*slot) {
    Variable *variable = NEW(parse->arena, Variable);
    *variable = (Variable){spelling_of(parse, declaration), space_of_variable(parse, declaration),
                           .size = size_of(type_of(declaration))};
    variable->is_dynamic =
        variable->space == SPACE_SHARED && type_of(declaration).kind == CXType_IncompleteArray;
    // Its value may be out of reach, in a template that nothing instantiates, but it never changes.
    CXType type = type_of(declaration);
    if (variable->space == SPACE_HOST && clang_isConstQualifiedType(type) &&
        !clang_isVolatileQualifiedType(type))
      variable->space = SPACE_CONSTANT;
    *slot = variable;
  }
  return *slot;
}

static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent,
                                                 CXClientData data) {
  (void)parent;
  Parse *parse = data;
  if (!clang_isDeclaration(cursor.kind) || is_in_library(cursor))
    return CXChildVisit_Continue;
  if (!is_function(cursor))
    return cursor.kind == CXCursor_VarDecl ? CXChildVisit_Continue : CXChildVisit_Recurse;
  if (!clang_isCursorDefinition(cursor))
    return CXChildVisit_Continue;
  Function *function = function_of(parse, cursor);
  parse->unit.has_main |= !strcmp(function->name, "main");
  if (function->sides == SIDE_HOST)
    PUSH(parse->arena, parse->host_bodies, function->at);
  else
    PUSH(parse->arena, parse->device_bodies, function->at);
  if (function->has_body && !function->is_kernel &&
      (function->is_in_main_file || (function->sides == SIDE_HOST && !function->is_template &&
                                     is_instantiated_here(parse, cursor))))
    PUSH(parse->arena, parse->unit.functions, function);
  return CXChildVisit_Continue;
}

void find_functions(Parse *parse) {
  parse->instantiated_names = instantiated_names(parse);
  clang_visitChildren(clang_getTranslationUnitCursor(parse->tree), visit_declaration, parse);
}
