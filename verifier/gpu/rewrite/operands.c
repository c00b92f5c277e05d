// Logs the operands of an asynchronous instruction. A wait is logged after it, and the rest before.
#include "verifier/gpu/rewrite/emitter.h"
#include "verifier/watch/protocol.h"

#include <inttypes.h>

// These order only their block's shared memory, so they are left out where that is not sampled.
static bool stays_in_block(const PtxInstruction *instruction) {
  return (instruction->queue == PTX_COPY_QUEUE && instruction->async != PTX_TRACK) ||
         instruction->queue == PTX_WARPGROUP_QUEUE;
}

static const PtxOperand *logged_part(const PtxInstruction *instruction, PtxPart part) {
  bool is_left_out = part >= PTX_FILLED || (part == PTX_FROM && stays_in_block(instruction));
  bool is_token = part == PTX_NUMBER && instruction->async == PTX_TEST &&
                  !ptx_has_qualifier(instruction, "parity");
  return is_left_out || is_token ? NULL : ptx_part(instruction, part);
}

// The mark keeps the logger from taking a number for a generic address.
static void emit_operand(Logging *logging, const PtxInstruction *instruction, PtxPart part) {
  const PtxOperand *operand = logged_part(instruction, part);
  emit_base(logging, operand->kind == PTX_OPERAND_ADDRESS ? operand->parts.items : operand);
  if (part == PTX_LEFT_MATRIX || part == PTX_RIGHT_MATRIX)
    EMIT(logging,
         "{\n.reg .b64 %%cr_top;\nshr.u64 %%cr_top, %%cr_address, 63;\n"
         "bfi.b64 %%cr_address, %%cr_top, %%cr_address, %d, 1;\n}\n",
         TOP_OF_DESCRIPTOR);
  if (part > PTX_ON_MBARRIER ||
      (part != PTX_MAP && ptx_space_of_part(instruction, part) == PTX_SPACE_SHARED))
    EMIT(logging, "or.b64 %%cr_address, %%cr_address, 0x%" PRIx64 ";\n", SHARED_ADDRESS);
}

static void emit_condition(Logging *logging, const PtxInstruction *instruction) {
  emit_guard(logging, instruction);
  if (instruction->async == PTX_TEST)
    EMIT(logging, "and.pred %%cr_p, %%cr_p, %s;\n", instruction->operands.items->text);
  if (stays_in_block(instruction))
    EMIT(logging, "setp.lt.and.u32 %%cr_p, %%cr_block, %%cr_limit, %%cr_p;\n");
  if (instruction->async == PTX_PRODUCT && instruction->queue == PTX_WARPGROUP_QUEUE)
    EMIT(logging, "mov.u32 %%cr_low, %%laneid;\nsetp.eq.and.u32 %%cr_p, %%cr_low, 0, %%cr_p;\n");
}

void log_operands(Logging *logging, const PtxStatement *statement, uint32_t probe) {
  const PtxInstruction *instruction = &statement->instruction;
  PtxAsync async = instruction->async;
  if (async == PTX_TEST || async == PTX_AWAIT_GROUPS || async == PTX_AWAIT_GRID) {
    logging->at = statement->end;
    EMIT(logging, "\n");
  }
  emit_condition(logging, instruction);
  unsigned label = skip_unless(logging);
  emit_pending(logging);
  PtxPart last = PTX_STORED;
  for (PtxPart part = 0; part < PTX_PARTS; part++)
    last = logged_part(instruction, part) ? part : last;
  for (PtxPart part = 0; part <= last; part++) {
    if (logged_part(instruction, part))
      emit_operand(logging, instruction, part);
    else if (part == last)
      EMIT(logging, "mov.b64 %%cr_address, 0x%" PRIx64 ";\n", SHARED_ADDRESS);
    else
      continue;
    EMIT(logging, "call " LOG_FUNCTION ", (%%cr_address, %u, %u, " COUNTS ");\n", probe,
         (part + (part == last ? LAST_OPERAND : 0U)) << 16);
  }
  end_skip(logging, label);
}
