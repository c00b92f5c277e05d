// libclang's cursors and types, in the terms that the lowering needs.
#ifndef CUDALINT_PARSE_CURSORS_H
#define CUDALINT_PARSE_CURSORS_H

#include "analyzer/parse/parse.h"

#include <clang-c/Index.h>

typedef VEC(CXCursor) Cursors;
typedef VEC(struct CXUnsavedFile) UnsavedFiles;
typedef struct UnknownName UnknownName;

typedef struct {
  Unit unit; // First, so that a Unit is a Parse.
  Arena *arena;
  Arena scratch; // Lists of children, which last until a function has been lowered.
  const Compilation *compilation;
  CXIndex index;
  CXTranslationUnit tree;
  Map files, functions, definitions, variables, models, destructible, layouts, real_paths;
  UnsavedFiles users_files; // As clang read them. Their texts end with a NUL.
  bool has_errors;
  UnknownName *unknown_names;
  Strings instantiated_names;
  VEC(Span) host_bodies;   // Of the user's functions that never run on the device.
  VEC(Span) device_bodies; // Of the others.
} Parse;

// cursors.c
const char *take_string(Parse *parse, CXString string);
const char *spelling_of(Parse *parse, CXCursor cursor);
// Without template arguments or inline namespaces.
const char *qualified_name(Parse *parse, CXCursor declaration);
Cursors children_of(Parse *parse, CXCursor cursor);
Cursors expressions_in(Parse *parse, CXCursor cursor);
bool has_child(CXCursor cursor, enum CXCursorKind kind);
// Looks through parentheses and implicit conversions.
CXCursor stripped(Parse *parse, CXCursor expression);
bool is_function(CXCursor cursor);
bool is_in_library(CXCursor cursor);
bool is_in_main_file(Parse *parse, CXCursor cursor);
bool evaluate_integer(CXCursor cursor, int64_t *number);
void **slot_of(Arena *arena, Map *map, CXCursor declaration);
Span span_of_range(Parse *parse, CXSourceRange range);
const Span *span_of(Parse *parse, CXCursor cursor);
bool span_precedes(const Span *a, const Span *b);
bool span_holds(const Span *outer, const Span *inner);
// The tokens that start where the cursor is spelled, which may be in a macro's definition.
Strings tokens_from(Parse *parse, CXSourceLocation location, unsigned bytes);
Strings tokens_in(Parse *parse, CXCursor cursor);
// The tokens from the end of one construct to the start of the next.
Strings tokens_in_gap(Parse *parse, CXSourceLocation from, CXSourceLocation to);

// instantiations.c
// The tokens outside brackets in the main file's explicit instantiations.
Strings instantiated_names(Parse *parse);
bool is_instantiated_here(Parse *parse, CXCursor function);

// types.c
CXType type_of(CXCursor cursor);
Type ir_type(CXType type);
bool is_reference(CXType type);
// But for qualifiers.
bool is_same_type(CXType a, CXType b);
bool is_array(CXType type);
bool is_dependent(CXType type);
int64_t size_of(CXType type);
CXType element_type(CXType type);
Cursors fields_of(Parse *parse, CXType record);
Cursors bases_of(Parse *parse, CXType record);
Cursors methods_of(Parse *parse, CXType record);
const char *field_name(Parse *parse, CXCursor field);
// Within the nearest record that is not anonymous. NULL if that has no layout.
const FieldLayout *layout_of(Parse *parse, CXCursor field);
// In bytes; -1 unless `base` is `derived` or one of its bases.
int64_t offset_of_base(Parse *parse, CXType derived, CXType base);
// The qualified name of a class or class template; NULL for any other type.
const char *class_name(Parse *parse, CXType type);

// declarations.c
typedef struct {
  Parse *parse;
  CXCursor cursor;
  Cursors parameters;
} FunctionSource;

Function *function_of(Parse *parse, CXCursor declaration);
const Variable *variable_of(Parse *parse, CXCursor declaration);
bool has_static_storage(CXCursor variable);
bool takes_this(CXCursor function);
void find_functions(Parse *parse);

// dialect.c
enum { REPAIRED_PERCENT_SIGN = '_' };
// Edits the text behind the errors that nvcc would not give. False if there were none.
bool repair_errors(Parse *parse, UnsavedFiles *files);
const char *with_joined_chevrons(Arena *arena, const char *text);

// kernels.c
void describe_kernel(Parse *parse, CXCursor cursor, Cursors parameters, Function *kernel);

// host_parameters.c
void describe_host_parameters(Parse *parse, Cursors parameters, Function *function);
bool is_stream_type(Parse *parse, CXType type);

// unknowns.c. The text of a header that declares all that the errors so far have asked for.
const char *declare_unknown_names(Parse *parse);

// directives.c
void find_target_tests(Parse *parse);
// The first conditional directive that switches device code by a macro which nothing defines. Its
// line is 0 if there is none.
Span find_undefined_switch(Parse *parse);

// losses.c
void find_errors(Parse *parse);

#endif
