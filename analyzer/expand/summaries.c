// Whether a callee is worth inlining, found without inlining it.
#include "analyzer/expand/expander.h"
#include "analyzer/lower/lower.h"

enum { HEAVIEST = 1 << 30, LONGEST_HOST_LIBRARY_FUNCTION = 6 };

static bool model_synchronizes(const Model *model) {
  Slot order = model->slots[KEY_ORDER];
  bool is_weak = order.kind == SLOT_NUMBER && order.number == ORDER_WEAK;
  return model->effect <= LAST_SYNCHRONIZING_EFFECT && model->effect != EFFECT_COLLECTIVE &&
         (model->effect != EFFECT_ASYNCHRONOUS || model->slots[KEY_WORK].kind) && !is_weak;
}

static bool synchronizes(const Value *instruction, Side side) {
  switch (instruction->op) {
  case OP_LOAD:
  case OP_STORE:
    return instruction->order != ORDER_WEAK && side == SIDE_DEVICE;
  case OP_PRIMITIVE:
    return model_synchronizes(instruction->model);
  case OP_CALL:
    return instruction->operands[0]->op != OP_FUNCTION;
  case OP_COLLECTIVE:
  case OP_CLOCK:
  case OP_OPAQUE:
    return false;
  default:
    return side == SIDE_DEVICE;
  }
}

static void add_callee(Summary *summary, Function *callee, Side side) {
  const Summary *inner = summary_of(callee, side);
  summary->synchronizes |= inner->synchronizes;
  summary->weight =
      summary->weight + inner->weight < HEAVIEST ? summary->weight + inner->weight : HEAVIEST;
}

const Summary *summary_of(Function *function, Side side) {
  Summary *summary = &function->summaries[side - 1];
  if (summary->is_known)
    return summary;
  summary->is_known = true;
  // Of the host's libraries only the likes of dim3's constructor are worth reading.
  if (side == SIDE_HOST && function->is_library &&
      (!function->has_body ||
       function->at.end_line - function->at.line > LONGEST_HOST_LIBRARY_FUNCTION)) {
    summary->weight = HEAVIEST_HOST_LIBRARY_CALLEE + 1;
    return summary;
  }
  summary->synchronizes = !function->has_body && !function->is_library && side == SIDE_DEVICE;
  lower_function(function);
  if (!function->body)
    return summary;
  EACH_INSTR (instruction, function->body) {
    summary->weight++;
    summary->synchronizes |= synchronizes(*instruction, side);
    Function *callee =
        (*instruction)->op == OP_CALL && (*instruction)->operands[0]->op == OP_FUNCTION
            ? (*instruction)->operands[0]->function
            : NULL;
    if (!callee)
      continue;
    // A library call that will not be inlined costs its caller one instruction.
    bool stays_a_call = side == SIDE_HOST && callee->is_library && !function->is_library &&
                        summary_of(callee, side)->weight > HEAVIEST_HOST_LIBRARY_CALLEE;
    if (!stays_a_call)
      add_callee(summary, callee, side);
  }
  return summary;
}
