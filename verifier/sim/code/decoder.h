// What the parts of the decoder share.
#ifndef CUDALINT_CODE_DECODER_H
#define CUDALINT_CODE_DECODER_H

#include "verifier/sim/code/scalars.h"

typedef struct {
  Arena *arena;
  Executable *executable;
  Code *code;
  const PtxInstruction *instruction;
  bool is_lacking;        // The instruction has a form that the simulator does not know.
  RegisterSlot next_slot; // Until assign_rows(), each register has the slot of its symbol's index.
  RegisterSlot carry;
  uint32_t *frame_offsets; // By symbol.
  VEC(uint64_t) constants;
  Map constant_slots;
} Decoder;

// Only a program has real tensor maps.
static inline bool has_made_up_inputs(const Decoder *decoder) {
  return !decoder->executable->module->plan->knows_boxes;
}

// operands.c. Those that need an operation of their own emit it first.
void emit(Decoder *decoder, SimOp op);
RegisterSlot constant_slot(Decoder *decoder, uint64_t value);
RegisterSlot input_slot(Decoder *decoder, const PtxOperand *operand, SimType type);
RegisterSlot output_slot(Decoder *decoder, const PtxOperand *operand);
// The instruction's operand; a sink, and a lack, if it has too few.
const PtxOperand *operand_at(Decoder *decoder, size_t index);
void add_input(Decoder *decoder, SimOp *op, const PtxOperand *operand, SimType type);
// For a vector or a pair, each of its parts.
void add_outputs(Decoder *decoder, SimOp *op, const PtxOperand *operand);
void set_address(Decoder *decoder, SimOp *op, const PtxOperand *address);
// Of its base and offset.
RegisterSlot address_slot(Decoder *decoder, const PtxOperand *address);
RegisterSlot special_slot(Decoder *decoder, const char *name);
// Returns how many: one, or those of a vector.
unsigned add_slots(Decoder *decoder, Slots *slots, const PtxOperand *operand, bool are_outputs);
Passed passed_as(Decoder *decoder, const PtxSymbol *symbol);

// forms.c
bool read_type(const char *name, SimType *type);
void read_qualifiers(Decoder *decoder, SimOp *op);
void decode_arithmetic(Decoder *decoder, SimOp op);
// The operation of an atomic or of redux, as a function of the old value and the operands.
void choose_update(Decoder *decoder, SimOp *op);

// effects.c: all that is not arithmetic.
void decode_effect(Decoder *decoder, SimOp op);

// async.c
void decode_async(Decoder *decoder, SimOp *op);

// matrices.c
void decode_matrix(Decoder *decoder, SimOp *op);

// textures.c. False if the instruction is of no texture or surface.
bool decode_texture(Decoder *decoder, SimOp *op);

// joins.c. For each block, its immediate post-dominator; the count of blocks stands for the end of
// the function, and SIZE_MAX for none.
size_t *find_joins(Arena *arena, const Flow *flow);

// rows.c. Registers that live within one straight run of code share rows.
void assign_rows(Code *code, RegisterSlot slot_count);

#endif
