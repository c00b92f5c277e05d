// Lowers one function the way an unoptimising compiler does: every variable lives in memory, a
// reference is a pointer, and && is control flow. Expansion cleans up after it.
#ifndef CUDALINT_LOWER_LOWERING_H
#define CUDALINT_LOWER_LOWERING_H

#include "analyzer/ir/models.h"
#include "analyzer/lower/lower.h"
#include "analyzer/parse/cursors.h"

// What an expression gives: a value, or for an lvalue its address.
typedef struct {
  Value *value;
  bool is_place;
  CXCursor source; // Its type tells how the place is accessed.
} Operand;

typedef struct {
  Value *address;
  CXType type;
  const Span *declared_at, *scope;
} Cleanup;

typedef struct {
  Block *block;
  size_t cleanup_depth;
} JumpTarget;

typedef struct Switch Switch;

typedef struct {
  Parse *parse;
  Function *function;
  Graph *graph;
  Block *block;
  Map locals, labels;
  Value *self;      // The `this` parameter.
  CXCursor closure; // In a lambda, its class; else the null cursor.
  Value *result;
  CXType result_type;
  VEC(Cleanup) cleanups;
  const Span *scope;
  JumpTarget on_break, on_continue;
  Block *epilogue;
  Switch *current_switch;
  bool is_in_static_initializer;
} Lowering;

static inline Operand as_value(Value *value) {
  return (Operand){.value = value};
}
static inline Operand as_place(Value *address, CXCursor source) {
  return (Operand){address, true, source};
}

// builder.c
Value *emit(Lowering *lowering, CXCursor at, Op op, Type type, unsigned count,
            Value *const *operands);
Value *new_local(Lowering *lowering, const char *name);
// These two are for the thread's own variables; the next two are for any operand.
Value *load_local(Lowering *lowering, Value *address, Type type);
void store_local(Lowering *lowering, Value *address, Value *value);
Value *read_operand(Lowering *lowering, Operand operand);
void write_operand(Lowering *lowering, Operand place, Value *value);
Value *address_of(Lowering *lowering, Operand operand);
void jump(Lowering *lowering, Block *target);
void jump_and_enter(Lowering *lowering, Block *target);
void branch(Lowering *lowering, const Span *at, Value *condition, Block *if_true, Block *if_false);
void end_path(Lowering *lowering, End end);

// expressions.c
Operand lower_expression(Lowering *lowering, CXCursor expression);
Value *lower_value(Lowering *lowering, CXCursor expression);
Value *lower_address(Lowering *lowering, CXCursor expression);
// Evaluates the operands, and gives an instruction that may do anything with them.
Value *lower_unknown(Lowering *lowering, CXCursor expression);
// The null cursor for a member of the implicit `this`.
CXCursor written_object(Parse *parse, CXCursor member);
Value *lower_object(Lowering *lowering, CXCursor member);
const char *dependent_member_name(Lowering *lowering, CXCursor member);

// operators.c
Operand lower_operator(Lowering *lowering, CXCursor expression);
// For an operator that a template's pattern spells as a call. False if `symbol` is not one.
bool lower_named_operator(Lowering *lowering, CXCursor call, const char *symbol, Cursors operands,
                          Operand *result);
Operand lower_choice(Lowering *lowering, CXCursor choice, bool wants_place);
Operand lower_subscript(Lowering *lowering, CXCursor subscript, Cursors operands);
void lower_condition(Lowering *lowering, CXCursor condition, Block *if_true, Block *if_false);

// variables.c
Operand lower_reference(Lowering *lowering, CXCursor reference);
Operand variable_operand(Lowering *lowering, CXCursor variable, CXCursor use);
// NULL if the function has no such variable.
Value *local_of(Lowering *lowering, CXCursor declaration);
void declare_local(Lowering *lowering, CXCursor declaration, Value *address);
void lower_declaration(Lowering *lowering, CXCursor declaration);

// lambdas.c
Value *lower_lambda(Lowering *lowering, CXCursor lambda);
Value *captured_address(Lowering *lowering, const char *name);
Value *this_pointer(Lowering *lowering);

// objects.c
Value *member_address(Lowering *lowering, Value *object, CXCursor field);
// The same object as one of a base class, or of a derived one.
Value *as_class(Lowering *lowering, Value *object, CXType from, CXType to);
void initialize(Lowering *lowering, Value *address, CXType type, CXCursor initializer);
void construct_by_default(Lowering *lowering, CXCursor at, Value *address, CXType type);
void initialize_members(Lowering *lowering, CXCursor constructor);

// destructors.c
bool needs_destruction(Parse *parse, CXType type);
void destroy(Lowering *lowering, const Span *at, Value *address, CXType type);
void destroy_members(Lowering *lowering, const Span *at, Value *address, CXType type);

// calls.c
typedef struct {
  CXCursor cursor, callee; // The callee is the null cursor if it is not known.
  Operand object;          // Its value is NULL for a function that takes no `this`.
  CXType object_type;
  Cursors arguments;
} Call;

// `destination` is for a constructor, and may be NULL.
Operand lower_call(Lowering *lowering, CXCursor cursor, Value *destination);
Value *function_value(Lowering *lowering, CXCursor declaration);
Value *default_argument(Lowering *lowering, CXCursor callee, unsigned position);
CXCursor choose_overload(Parse *parse, CXCursor reference, int argument_count);

// primitives.c
const Model *model_named(Parse *parse, const char *name);
const Model *model_of(Parse *parse, const Call *call, const char *name);
Operand lower_primitive(Lowering *lowering, const Call *call, const Model *model);

// statements.c
void lower_statement(Lowering *lowering, CXCursor statement);
Value *lower_statement_expression(Lowering *lowering, CXCursor expression);

// assembly.c
void lower_assembly(Lowering *lowering, CXCursor statement);

#endif
