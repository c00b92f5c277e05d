// Decodes what touches memory, other threads, or the flow of control.
#include "verifier/sim/code/decoder.h"

#include <fnmatch.h>
#include <string.h>

static const SimType WORD = {TYPE_BITS, 32, false};

static void add_inputs_from(Decoder *decoder, SimOp *op, size_t first, SimType type) {
  for (size_t i = first; i < decoder->instruction->operands.count; i++)
    add_input(decoder, op, operand_at(decoder, i), type);
}

// An operand after those that count is a hint for the cache.
static void decode_access(Decoder *decoder, SimOp *op) {
  const PtxInstruction *instruction = decoder->instruction;
  size_t at = instruction->has_result;
  op->kind = instruction->class == PTX_LOAD    ? OP_LOAD
             : instruction->class == PTX_STORE ? OP_STORE
                                               : OP_ATOMIC;
  set_address(decoder, op, operand_at(decoder, at));
  for (size_t i = 1; op->kind != OP_LOAD && i <= 1U + has(op, Q_CAS); i++)
    add_input(decoder, op, operand_at(decoder, at + i), op->type);
  if (instruction->has_result)
    add_outputs(decoder, op, operand_at(decoder, 0));
  if (op->kind == OP_ATOMIC)
    choose_update(decoder, op);
  decoder->is_lacking |=
      op->type.bits < 8 || (op->kind == OP_ATOMIC && (has(op, Q_V2) || has(op, Q_V4)));
}

// The rest are asynchronous work.
static void decode_mbarrier(Decoder *decoder, SimOp *op) {
  op->kind = has(op, Q_PENDING_COUNT) ? OP_PENDING_COUNT : OP_FENCE;
  decoder->is_lacking |= !has(op, Q_PENDING_COUNT) && !has(op, Q_INVAL);
  if (op->kind == OP_FENCE)
    return;
  add_input(decoder, op, operand_at(decoder, 1), op->type);
  add_outputs(decoder, op, operand_at(decoder, 0));
}

// The inputs are the barrier's number, its count of threads or 0 for all, and a predicate.
static void decode_barrier(Decoder *decoder, SimOp *op) {
  const PtxInstruction *instruction = decoder->instruction;
  size_t at = instruction->has_result;
  op->kind = instruction->scope == PTX_SCOPE_CTA ? OP_BARRIER : OP_CLUSTER_BARRIER;
  if (op->kind == OP_CLUSTER_BARRIER)
    return;
  add_input(decoder, op, operand_at(decoder, at), WORD);
  if (at && instruction->operands.count == 3)
    op->in[op->input_count++] = constant_slot(decoder, 0);
  add_inputs_from(decoder, op, at + 1, WORD);
  if (at)
    add_outputs(decoder, op, operand_at(decoder, 0));
}

// The inputs are the mask, and then the other operands.
static void decode_collective(Decoder *decoder, SimOp *op) {
  static const SimCollective parts[] = {[PTX_WARP_BARRIER] = WARP_SYNC, [PTX_BALLOT] = WARP_VOTE,
                                        [PTX_VOTE] = WARP_VOTE,         [PTX_MATCH] = WARP_MATCH,
                                        [PTX_REDUCE] = WARP_REDUCE,     [PTX_ELECT] = WARP_ELECT};
  const PtxInstruction *instruction = decoder->instruction;
  if (instruction->has_result)
    add_outputs(decoder, op, operand_at(decoder, 0));
  op->kind = instruction->collective == PTX_ACTIVE_MASK ? OP_ACTIVE_MASK : OP_COLLECTIVE;
  if (op->kind == OP_ACTIVE_MASK)
    return;
  op->part = ptx_is_shuffle(instruction) ? WARP_SHUFFLE : (uint8_t)parts[instruction->collective];
  decoder->is_lacking |= !has(op, Q_SYNC);
  size_t last = instruction->operands.count - 1;
  add_input(decoder, op, operand_at(decoder, last), WORD);
  for (size_t i = instruction->has_result; !decoder->is_lacking && i < last; i++)
    add_input(decoder, op, operand_at(decoder, i), WORD);
  if (op->part == WARP_REDUCE)
    choose_update(decoder, op);
  if (op->part == WARP_SHUFFLE)
    op->variant = (uint8_t)instruction->collective;
}

static PassedList pass_all(Decoder *decoder, const PtxOperand *list) {
  PassedList passed = {0};
  EACH (operand, list->parts) {
    Passed each = operand->symbol && operand->symbol->kind == PTX_SYMBOL_VARIABLE
                      ? passed_as(decoder, operand->symbol)
                      : (Passed){.slot = input_slot(decoder, operand, WORD)};
    PUSH(decoder->arena, passed, each);
  }
  return passed;
}

static void decode_call(Decoder *decoder, SimOp *op) {
  const PtxInstruction *call = decoder->instruction;
  size_t at = call->has_result;
  op->kind = OP_CALL;
  op->callee = callee_of(&decoder->executable->module->plan->calls, call);
  if (!op->callee)
    add_input(decoder, op, operand_at(decoder, at), WORD);
  if (at)
    op->results = pass_all(decoder, operand_at(decoder, 0));
  if (at + 1 < call->operands.count)
    op->arguments = pass_all(decoder, operand_at(decoder, at + 1));
}

static uint32_t statement_of(Decoder *decoder, const PtxOperand *label) {
  decoder->is_lacking |= !label->symbol || label->symbol->kind != PTX_SYMBOL_LABEL;
  return label->symbol ? (uint32_t)label->symbol->statement : 0;
}

// Until the function is whole, a target is the index of a statement.
static void decode_branch(Decoder *decoder, SimOp *op) {
  bool is_switch = !strcmp(decoder->instruction->opcode, "brx");
  const PtxFunction *function = decoder->code->function;
  op->kind = is_switch ? OP_SWITCH : OP_BRANCH;
  op->target = statement_of(decoder, operand_at(decoder, is_switch));
  if (!is_switch || op->target + 1 >= function->statements.count)
    return;
  add_input(decoder, op, operand_at(decoder, 0), WORD);
  EACH (label, function->statements.items[op->target + 1].instruction.operands)
    PUSH(decoder->arena, op->targets, statement_of(decoder, label));
}

static void decode_by_class(Decoder *decoder, SimOp *op) {
  const PtxInstruction *instruction = decoder->instruction;
  switch (instruction->class) {
  case PTX_LOAD:
  case PTX_STORE:
  case PTX_ATOMIC:
  case PTX_REDUCTION:
    decode_access(decoder, op);
    break;
  case PTX_MBARRIER:
    decode_mbarrier(decoder, op);
    break;
  case PTX_BARRIER:
    decode_barrier(decoder, op);
    break;
  case PTX_COLLECTIVE:
    decode_collective(decoder, op);
    break;
  case PTX_CALL:
    decode_call(decoder, op);
    break;
  case PTX_BRANCH:
    decode_branch(decoder, op);
    break;
  case PTX_RETURN:
    op->kind = decoder->code->function->is_kernel ? OP_EXIT : OP_BRANCH;
    op->target = (uint32_t)decoder->code->function->statements.count;
    break;
  case PTX_EXIT:
    op->kind = OP_EXIT;
    break;
  case PTX_TRAP:
    op->kind = OP_TRAP;
    break;
  case PTX_FENCE:
  case PTX_HINT:
    op->kind = instruction->effects & PTX_SLEEPS ? OP_SLEEP : OP_FENCE;
    decoder->is_lacking = false;
    break;
  default:
    if (!decode_texture(decoder, op))
      decoder->is_lacking = true;
  }
}

// What makes lanes wait or leave is reached by a branch, so that it always takes a whole path.
void decode_effect(Decoder *decoder, SimOp op) {
  if (decoder->instruction->async)
    decode_async(decoder, &op);
  else if (decoder->instruction->collective == PTX_MATRIX)
    decode_matrix(decoder, &op);
  else
    decode_by_class(decoder, &op);
  if (decoder->is_lacking)
    return;
  if (op.is_guarded && (op.kind == OP_BARRIER || op.kind == OP_COLLECTIVE || op.kind == OP_SWITCH ||
                        op.kind == OP_CALL || op.kind == OP_EXIT)) {
    uint32_t next = (uint32_t)(op.statement - decoder->code->function->statements.items) + 1;
    emit(decoder, (SimOp){OP_BRANCH, true, !op.is_guard_negated, .guard = op.guard, .target = next,
                          .join = op.kind == OP_EXIT || op.kind == OP_SWITCH ? NO_PC : next,
                          .statement = op.statement});
    op.is_guarded = false;
  }
  emit(decoder, op);
}
