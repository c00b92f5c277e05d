// Appends instructions and edges to the function being lowered.
#include "analyzer/lower/lowering.h"

#include <limits.h>

static Value *add(Lowering *lowering, Op op, Type type, unsigned count, Value *const *operands) {
  return append(lowering->graph, lowering->block,
                new_value(lowering->graph, op, type, count, operands));
}

Value *emit(Lowering *lowering, CXCursor at, Op op, Type type, unsigned count,
            Value *const *operands) {
  Value *instruction = add(lowering, op, type, count, operands);
  instruction->place.span = span_of(lowering->parse, at);
  return instruction;
}

Value *new_local(Lowering *lowering, const char *name) {
  return pure_value(lowering->graph, &(Value){.op = OP_LOCAL,
                                              .type = POINTER_TYPE,
                                              .number = lowering->function->local_count++,
                                              .name = name});
}

Value *load_local(Lowering *lowering, Value *address, Type type) {
  return add(lowering, OP_LOAD, type, 1, &address);
}

void store_local(Lowering *lowering, Value *address, Value *value) {
  add(lowering, OP_STORE, value->type, 2, (Value *[]){address, value});
}

static void describe_access(Lowering *lowering, Value *access, CXCursor source) {
  CXType type = type_of(source);
  if (is_reference(type))
    type = element_type(type);
  access->type = ir_type(type);
  access->number = size_of(type);
  if (address_root(access->operands[0])->op == OP_LOCAL)
    return;
  access->place.span = span_of(lowering->parse, source);
  CXCursor field =
      source.kind == CXCursor_MemberRefExpr ? clang_getCursorReferenced(source) : source;
  if (field.kind == CXCursor_FieldDecl && clang_Cursor_isBitField(field))
    access->number = (clang_getFieldDeclBitWidth(field) + CHAR_BIT - 1) / CHAR_BIT;
  if (clang_isVolatileQualifiedType(type)) {
    access->access = ACCESS_VOLATILE;
    access->order = ORDER_RELAXED;
    access->scope = SCOPE_SYSTEM;
  } else if (type.kind == CXType_Dependent) {
    access->access = ACCESS_UNTYPED;
  }
}

Value *read_operand(Lowering *lowering, Operand operand) {
  if (!operand.is_place)
    return operand.value;
  CXType type = type_of(operand.source);
  if (is_array(type))
    return indexed(lowering->graph, OP_ELEMENT, operand.value,
                   constant(lowering->graph, INDEX_TYPE, 0), size_of(element_type(type)));
  if (type.kind == CXType_FunctionProto)
    return operand.value;
  Value *load = load_local(lowering, operand.value, OTHER_TYPE);
  describe_access(lowering, load, operand.source);
  return load;
}

void write_operand(Lowering *lowering, Operand place, Value *value) {
  if (!place.is_place)
    return;
  store_local(lowering, place.value, value);
  describe_access(lowering, LAST(lowering->block->instructions), place.source);
}

Value *address_of(Lowering *lowering, Operand operand) {
  if (operand.is_place)
    return operand.value;
  Value *temporary = new_local(lowering, "temporary");
  store_local(lowering, temporary, operand.value);
  return temporary;
}

// What follows a jump goes to a block that nothing reaches, unless the caller enters another.
void end_path(Lowering *lowering, End end) {
  lowering->block->end = end;
  lowering->block = new_block(lowering->graph);
}

void jump(Lowering *lowering, Block *target) {
  link_blocks(lowering->graph, lowering->block, 0, target);
  end_path(lowering, END_JUMP);
}

void jump_and_enter(Lowering *lowering, Block *target) {
  link_blocks(lowering->graph, lowering->block, 0, target);
  lowering->block->end = END_JUMP;
  lowering->block = target;
}

void branch(Lowering *lowering, const Span *at, Value *condition, Block *if_true, Block *if_false) {
  condition = truth(lowering->graph, condition);
  if (is_constant(condition)) {
    jump(lowering, condition->number ? if_true : if_false);
    return;
  }
  lowering->block->condition = condition;
  lowering->block->end_place.span = at;
  link_blocks(lowering->graph, lowering->block, 0, if_true);
  link_blocks(lowering->graph, lowering->block, 1, if_false);
  end_path(lowering, END_BRANCH);
}
