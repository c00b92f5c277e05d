#include "verifier/watch/operations.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

// How many instructions back an address is followed.
enum { DEEPEST_SOURCE = 6 };

bool is_register(const PtxOperand *operand) {
  return operand->symbol && operand->symbol->kind == PTX_SYMBOL_REGISTER &&
         !operand->symbol->in_module;
}

// `writer` is NULL for an operand that is read.
static void note_use(RegisterUse *use, const PtxOperand *operand, const PtxInstruction *writer) {
  if (is_register(operand) && writer) {
    if (!use->writes[operand->symbol->index]++)
      use->first_writer[operand->symbol->index] = writer;
    else if (!strcmp(writer->opcode, "add") && writer->operands.count > 1)
      use->steps[operand->symbol->index] += writer->operands.items[1].symbol == operand->symbol;
    use->last_writer[operand->symbol->index] = writer;
  } else if (is_register(operand)) {
    use->is_read[operand->symbol->index] = true;
  }
  EACH (part, operand->parts)
    note_use(use, part, writer);
}

RegisterUse find_register_use(Arena *arena, const PtxFunction *function) {
  size_t count = function->symbols.count;
  RegisterUse use = {NEW_ARRAY(arena, bool, count), NEW_ARRAY(arena, unsigned, count),
                     NEW_ARRAY(arena, const PtxInstruction *, count),
                     NEW_ARRAY(arena, unsigned, count),
                     NEW_ARRAY(arena, const PtxInstruction *, count)};
  EACH (statement, function->statements) {
    const PtxInstruction *instruction = &statement->instruction;
    if (instruction->guard)
      note_use(&use, instruction->guard, NULL);
    EACH (operand, instruction->operands)
      note_use(&use, operand,
               instruction->has_result && operand == instruction->operands.items ? instruction
                                                                                 : NULL);
  }
  return use;
}

static bool is_read(const RegisterUse *use, const PtxOperand *operand) {
  EACH (part, operand->parts)
    if (is_read(use, part))
      return true;
  return is_register(operand) && use->is_read[operand->symbol->index];
}

bool is_result_used(const RegisterUse *use, const PtxInstruction *instruction) {
  return instruction->has_result && is_read(use, instruction->operands.items);
}

PtxSpace space_accessed(const PtxInstruction *instruction) {
  const PtxSymbol *base = ptx_address(instruction)->parts.items->symbol;
  PtxSpace space = base && base->kind == PTX_SYMBOL_VARIABLE ? base->space : instruction->space;
  return space == PTX_SPACE_SHARED_CLUSTER ? PTX_SPACE_SHARED : space;
}

bool is_shareable_access(const PtxInstruction *instruction) {
  bool is_access = instruction->class >= PTX_LOAD && instruction->class <= PTX_REDUCTION;
  const PtxOperand *address = is_access ? ptx_address(instruction) : NULL;
  return address && address->parts.count &&
         (address->parts.items->symbol || address->parts.items->kind == PTX_OPERAND_NUMBER) &&
         space_accessed(instruction) <= PTX_SPACE_SHARED;
}

unsigned rows_named(const PtxInstruction *access) {
  return ptx_has_qualifier(access, "x4") ? 32 : ptx_has_qualifier(access, "x2") ? 16 : 8;
}

unsigned bytes_accessed(const PtxInstruction *instruction) {
  enum { WIDEST = 32 };
  unsigned size = ptx_access_size(instruction);
  return size < WIDEST ? size : WIDEST;
}

bool is_warp_barrier(const PtxInstruction *instruction) {
  return instruction->collective == PTX_WARP_BARRIER;
}

const PtxInstruction *only_writer(const RegisterUse *use, const PtxOperand *operand) {
  return operand->symbol && is_register(operand) && use->writes[operand->symbol->index] == 1
             ? use->last_writer[operand->symbol->index]
             : NULL;
}

const PtxOperand *barrier_name(const PtxInstruction *barrier) {
  return barrier->has_result < barrier->operands.count
             ? &barrier->operands.items[barrier->has_result]
             : NULL;
}

bool awaits_whole_group(const PtxInstruction *instruction) {
  if (instruction->class == PTX_BARRIER)
    return instruction->scope == PTX_SCOPE_CTA &&
           instruction->operands.count == (instruction->has_result ? 3 : 1);
  return instruction->class == PTX_COLLECTIVE && ptx_has_qualifier(instruction, "sync") &&
         !ptx_has_qualifier(instruction, "aligned") &&
         instruction->operands.count >= (ptx_is_shuffle(instruction) ? 5U : 1U);
}

const PtxOperand *barrier_count(const PtxInstruction *barrier) {
  return barrier->class == PTX_BARRIER && barrier->scope == PTX_SCOPE_CTA &&
                 !awaits_whole_group(barrier) && barrier->operands.count > barrier->has_result + 1U
             ? &barrier->operands.items[barrier->has_result + 1]
             : NULL;
}

bool is_named_barrier(const PtxInstruction *barrier) {
  const PtxOperand *name = barrier->class == PTX_BARRIER ? barrier_name(barrier) : NULL;
  return name && (name->kind != PTX_OPERAND_NUMBER || name->value || barrier_count(barrier));
}

bool is_whole_barrier(const RegisterUse *use, const PtxInstruction *barrier) {
  if (!is_warp_barrier(barrier))
    return awaits_whole_group(barrier);
  const PtxOperand *mask = barrier_name(barrier);
  const PtxInstruction *writer = mask ? only_writer(use, mask) : NULL;
  if (writer && !strcmp(writer->opcode, "mov") && !writer->guard)
    mask = &LAST(writer->operands);
  return mask && mask->kind == PTX_OPERAND_NUMBER && (uint32_t)mask->value == UINT32_MAX;
}

bool may_synchronise_unseen(const CallGraph *calls, const PtxInstruction *instruction) {
  if (instruction->class == PTX_CALL) {
    const PtxFunction *callee = callee_of(calls, instruction);
    return callee && !callee->has_body &&
           fnmatch("@(vprintf|__assertfail)", callee->name, FNM_EXTMATCH);
  }
  return instruction->effects & PTX_SIGNALS;
}

// nvcc writes a register more than once only to carry it round a loop, or out of a branch.
static bool changes_in(const RegisterUse *use, const Flow *flow, const FlowLoop *loop,
                       const PtxOperand *operand, unsigned depth) {
  const PtxInstruction *writer =
      is_register(operand) ? use->last_writer[operand->symbol->index] : NULL;
  bool is_inside = false;
  EACH (index, loop->blocks) {
    const FlowBlock *block = &flow->blocks.items[*index];
    const PtxStatement *statements = flow->function->statements.items;
    is_inside |= writer && writer >= &statements[block->first].instruction &&
                 writer <= &statements[block->end - 1].instruction;
  }
  for (size_t i = 1; is_inside && depth && i < writer->operands.count; i++)
    if (changes_in(use, flow, loop, &writer->operands.items[i], depth - 1))
      return true;
  return is_inside && !only_writer(use, operand);
}

bool is_poll(const RegisterUse *use, const Flow *flow, size_t statement) {
  const FlowLoop *loop = flow->blocks.items[flow->block_of[statement]].loop;
  const PtxOperand *address = ptx_address(&flow->function->statements.items[statement].instruction);
  return loop && !loop->waiting.advances &&
         !changes_in(use, flow, loop, address->parts.items, DEEPEST_SOURCE);
}

// The one instruction that gives a register its value, apart from those that move it along.
static const PtxInstruction *origin_of(const RegisterUse *use, const PtxOperand *operand) {
  if (!operand->symbol || !is_register(operand))
    return NULL;
  size_t index = operand->symbol->index;
  return use->writes[index] == use->steps[index] + 1 ? use->first_writer[index] : NULL;
}

// In a sum, a pointer that was loaded from memory may be the base, and a parameter only the index.
static const PtxSymbol *root_behind(const RegisterUse *use, const PtxOperand *operand,
                                    unsigned depth, bool is_pointer) {
  if (operand->symbol && operand->symbol->kind == PTX_SYMBOL_VARIABLE)
    return operand->symbol;
  const PtxInstruction *writer = depth ? origin_of(use, operand) : NULL;
  if (writer && is_pointer && writer->class == PTX_LOAD && writer->space == PTX_SPACE_PARAM &&
      ptx_address(writer) && ptx_address(writer)->parts.count)
    return ptx_address(writer)->parts.items->symbol;
  const PtxSymbol *found = NULL;
  if (writer && !fnmatch("@(mov|add|mad|cvt|cvta|mapa)", writer->opcode, FNM_EXTMATCH))
    for (size_t i = 1; i < writer->operands.count && !found; i++)
      found =
          root_behind(use, &writer->operands.items[i], depth - 1, !strcmp(writer->opcode, "cvta"));
  return found;
}

const PtxSymbol *root_of_address(const RegisterUse *use, const PtxOperand *address) {
  return address && address->parts.count
             ? root_behind(use, address->parts.items, DEEPEST_SOURCE, false)
             : NULL;
}

static bool comes_from_data(const RegisterUse *use, const PtxOperand *operand, unsigned depth) {
  const PtxInstruction *writer =
      is_register(operand) && depth ? use->last_writer[operand->symbol->index] : NULL;
  if (writer && writer->class != PTX_ARITHMETIC)
    return writer->space != PTX_SPACE_PARAM;
  for (size_t i = 1; writer && i < writer->operands.count; i++)
    if (comes_from_data(use, &writer->operands.items[i], depth - 1))
      return true;
  return false;
}

bool is_addressed_by_data(const RegisterUse *use, const PtxOperand *address) {
  return address && address->parts.count &&
         comes_from_data(use, address->parts.items, 2 * DEEPEST_SOURCE);
}
