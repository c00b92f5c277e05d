// Decodes asynchronous work and mbarriers. The parser has read their qualifiers.
#include "verifier/sim/code/decoder.h"

#include <fnmatch.h>
#include <string.h>

static bool has_unknown_form(const Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  bool is_unknown = !strcmp(instruction->opcode, "tcgen05") && !has_made_up_inputs(decoder);
  EACH (qualifier, instruction->qualifiers)
    is_unknown |=
        !fnmatch("@(cta_group::2|cp_mask|sp)", *qualifier, FNM_EXTMATCH) ||
        (!has_made_up_inputs(decoder) && !fnmatch("@(im2col*|tile::*)", *qualifier, FNM_EXTMATCH));
  return is_unknown;
}

static RegisterSlot slot_of_part(Decoder *decoder, PtxPart part) {
  const PtxOperand *operand = ptx_part(decoder->instruction, part);
  if (!operand || part == PTX_STORED)
    return constant_slot(decoder, 0);
  if (operand->kind == PTX_OPERAND_ADDRESS)
    return address_slot(decoder, operand);
  RegisterSlot slot = input_slot(decoder, operand, (SimType){0});
  if (part != PTX_FILLED || !operand->symbol || operand->symbol->bits != 1)
    return slot;
  RegisterSlot bytes = slot_of_part(decoder, PTX_BYTES), filled = decoder->next_slot++;
  emit(decoder, (SimOp){OP_COMPUTE, .scalar = bits_select, .input_count = 3, .output_count = 1,
                        .in = {constant_slot(decoder, 0), bytes, slot}, .out = {filled}});
  return filled;
}

void decode_async(Decoder *decoder, SimOp *op) {
  const PtxInstruction *instruction = decoder->instruction;
  decoder->is_lacking = has_unknown_form(decoder);
  op->kind = OP_ASYNC;
  op->variant = 0;
  for (PtxPart part = 0; part < PTX_PARTS; part++) {
    RegisterSlot slot = slot_of_part(decoder, part);
    PUSH(decoder->arena, op->more_in, slot);
  }
  const PtxOperand *map = ptx_part(instruction, PTX_MAP),
                   *stored = ptx_part(instruction, PTX_STORED);
  if (stored || (map && map->parts.count > 1))
    add_slots(decoder, &op->more_in, stored ? stored : &map->parts.items[1], false);
  decoder->is_lacking |= op->more_in.count > PTX_PARTS + MOST_DIMENSIONS;
  if (instruction->has_result && instruction->async != PTX_TENSOR_MEMORY)
    add_outputs(decoder, op, operand_at(decoder, 0));
  if (!strcmp(instruction->opcode, "red") || ptx_has_qualifier(instruction, "reduce"))
    choose_update(decoder, op);
  if (instruction->queue == PTX_WARPGROUP_QUEUE && instruction->async == PTX_PRODUCT)
    decode_matrix(decoder, op);
}
