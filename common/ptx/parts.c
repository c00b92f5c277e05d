// Which operand of an asynchronous instruction is which.
#include "common/ptx/parser.h"

static const PtxOperand *operand_at(const PtxInstruction *instruction, size_t index) {
  return index < instruction->operands.count ? &instruction->operands.items[index] : NULL;
}

static const PtxOperand *address_at(const PtxInstruction *instruction, size_t index) {
  const PtxOperand *operand = operand_at(instruction, index);
  return operand && operand->kind == PTX_OPERAND_ADDRESS ? operand : NULL;
}

// A policy for the cache comes last.
static size_t count_without_hint(const PtxInstruction *instruction) {
  return instruction->operands.count - ptx_has_qualifier(instruction, "L2::cache_hint");
}

static const PtxOperand *part_of_copy(const PtxInstruction *copy, PtxPart part) {
  bool is_tensor = copy->async == PTX_TENSOR_COPY;
  bool is_load = copy->queue == PTX_MBARRIER_QUEUE;
  switch (part) {
  case PTX_TO:
    return is_tensor && !is_load ? NULL : address_at(copy, 0);
  case PTX_FROM:
    return is_tensor && is_load ? NULL : address_at(copy, 1);
  case PTX_MAP:
    return is_tensor ? address_at(copy, is_load) : NULL;
  case PTX_BYTES:
    return is_tensor ? NULL : operand_at(copy, 2);
  case PTX_ON_MBARRIER:
    return is_load ? address_at(copy, is_tensor ? 2 : 3) : NULL;
  case PTX_RECEIVERS:
    return ptx_has_qualifier(copy, "multicast::cluster")
               ? operand_at(copy, count_without_hint(copy) - 1)
               : NULL;
  case PTX_FILLED:
    return copy->async == PTX_COPY && count_without_hint(copy) > 3 ? operand_at(copy, 3) : NULL;
  default:
    return NULL;
  }
}

static const PtxOperand *part_of_mbarrier(const PtxInstruction *instruction, PtxPart part) {
  size_t at = instruction->has_result;
  bool counts_bytes =
      instruction->async == PTX_DELIVER || ptx_has_qualifier(instruction, "expect_tx");
  PtxPart second = instruction->async == PTX_TRACK ? PTX_RECEIVERS
                   : counts_bytes                  ? PTX_BYTES
                                                   : PTX_NUMBER;
  return part == PTX_ON_MBARRIER ? address_at(instruction, at)
         : part == second        ? operand_at(instruction, at + 1)
                                 : NULL;
}

// The left matrix may lie in registers, or in tensor memory.
static const PtxOperand *part_of_product(const PtxInstruction *product, PtxPart part) {
  const PtxOperand *matrix = part == PTX_LEFT_MATRIX    ? operand_at(product, 1)
                             : part == PTX_RIGHT_MATRIX ? operand_at(product, 2)
                                                        : NULL;
  return matrix && !matrix->parts.count ? matrix : NULL;
}

const PtxOperand *ptx_part(const PtxInstruction *instruction, PtxPart part) {
  switch (instruction->async) {
  case PTX_COPY:
  case PTX_BULK_COPY:
  case PTX_TENSOR_COPY:
    return part_of_copy(instruction, part);
  case PTX_REMOTE_STORE:
    return part == PTX_TO            ? address_at(instruction, 0)
           : part == PTX_STORED      ? operand_at(instruction, 1)
           : part == PTX_ON_MBARRIER ? address_at(instruction, 2)
                                     : NULL;
  case PTX_PRODUCT:
    return part_of_product(instruction, part);
  case PTX_AWAIT_GROUPS:
    return part == PTX_NUMBER ? operand_at(instruction, 0) : NULL;
  default:
    return instruction->async >= PTX_TRACK && instruction->async <= PTX_TEST
               ? part_of_mbarrier(instruction, part)
               : NULL;
  }
}

// A copy names the space of its destination, and then that of its source.
PtxSpace ptx_space_of_part(const PtxInstruction *instruction, PtxPart part) {
  PtxSpace spaces[2] = {PTX_SPACE_GENERIC, PTX_SPACE_GENERIC};
  size_t count = 0;
  EACH (qualifier, instruction->qualifiers)
    count += count < COUNT_OF(spaces) && ptx_space_named(*qualifier, &spaces[count]);
  PtxSpace space = spaces[part == PTX_FROM];
  return space == PTX_SPACE_SHARED_CLUSTER ? PTX_SPACE_SHARED : space;
}
