#include "verifier/sim/code/decoder.h"

#include <string.h>

RegisterSlot constant_slot(Decoder *decoder, uint64_t value) {
  RegisterSlot **slot =
      (RegisterSlot **)map_slot(decoder->arena, &decoder->constant_slots, &value, sizeof value);
  if (!*slot) {
    *slot = NEW(decoder->arena, RegisterSlot);
    **slot = ~(RegisterSlot)decoder->constants.count;
    PUSH(decoder->arena, decoder->constants, value);
  }
  return **slot;
}

// Inputs that an operation does not have read as 0.
void emit(Decoder *decoder, SimOp op) {
  for (unsigned i = op.input_count; i < MOST_INPUTS; i++)
    op.in[i] = constant_slot(decoder, 0);
  op.vector = vector_form_of(&op);
  PUSH(decoder->arena, decoder->code->ops, op);
}

static RegisterSlot result_of(Decoder *decoder, SimOp op) {
  op.out[op.output_count++] = decoder->next_slot++;
  emit(decoder, op);
  return op.out[0];
}

static RegisterSlot lacking(Decoder *decoder) {
  decoder->is_lacking = true;
  return constant_slot(decoder, 0);
}

RegisterSlot special_slot(Decoder *decoder, const char *name) {
  static const char *const names[] = {
#define SPECIAL(id, name) name,
#include "verifier/sim/code/specials.def"
#undef SPECIAL
  };
  size_t length = strcspn(name, ".");
  unsigned axis = name[length] ? (unsigned)(name[length + 1] - 'x') : 0;
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (strlen(names[i]) == length && !strncmp(name, names[i], length) && axis < 3)
      return result_of(decoder, (SimOp){OP_SPECIAL, .variant = (uint8_t)i, .part = (uint8_t)axis});
  return strcmp(name, "WARP_SZ") ? lacking(decoder) : constant_slot(decoder, WARP_SIZE);
}

static const uint32_t *kernel_offset(const Decoder *decoder, const PtxSymbol *symbol) {
  return map_get(&decoder->executable->offsets, &symbol, sizeof symbol);
}

static bool is_in_frame(const Decoder *decoder, const PtxSymbol *symbol) {
  return symbol && symbol->kind == PTX_SYMBOL_VARIABLE && !symbol->in_module &&
         symbol->space != PTX_SPACE_SHARED && !kernel_offset(decoder, symbol);
}

// A name gives its generic address. Within a space only the low half of one counts.
static RegisterSlot name_slot(Decoder *decoder, const PtxOperand *operand) {
  const PtxSymbol *symbol = operand->symbol;
  const uint32_t *offset = kernel_offset(decoder, symbol);
  uint64_t address = 0;
  if (is_in_frame(decoder, symbol))
    return result_of(decoder, (SimOp){OP_FRAME, .offset = decoder->frame_offsets[symbol->index] +
                                                          operand->value});
  if (offset)
    address = symbol->space == PTX_SPACE_SHARED ? *offset : address_in(IN_PARAMETERS, *offset);
  else if (!find_address(decoder->executable->module, operand->text, &address))
    return special_slot(decoder, operand->text);
  return constant_slot(decoder, address + (uint64_t)operand->value);
}

// A whole one: `%r.b1` names a part.
static bool is_scalar_register(const PtxOperand *operand) {
  const PtxSymbol *symbol = operand->symbol;
  return symbol && symbol->kind == PTX_SYMBOL_REGISTER && !symbol->in_module &&
         symbol->length == 1 && symbol->bits <= 64 && !strchr(operand->text, '.');
}

RegisterSlot input_slot(Decoder *decoder, const PtxOperand *operand, SimType type) {
  if (operand->kind == PTX_OPERAND_NUMBER)
    return constant_slot(decoder, number_as(operand, type));
  if (operand->kind != PTX_OPERAND_NAME)
    return lacking(decoder);
  if (!is_scalar_register(operand))
    return name_slot(decoder, operand);
  RegisterSlot slot = (RegisterSlot)operand->symbol->index;
  if (operand->negated && operand->symbol->bits == 1)
    return result_of(decoder,
                     (SimOp){OP_COMPUTE, .scalar = bits_not, .input_count = 1, .in = {slot}});
  return operand->negated || operand->value ? lacking(decoder) : slot;
}

RegisterSlot output_slot(Decoder *decoder, const PtxOperand *operand) {
  decoder->is_lacking |= !is_scalar_register(operand) && operand->kind != PTX_OPERAND_SINK;
  return is_scalar_register(operand) ? (RegisterSlot)operand->symbol->index : decoder->next_slot++;
}

const PtxOperand *operand_at(Decoder *decoder, size_t index) {
  static const PtxOperand none = {.kind = PTX_OPERAND_SINK};
  PtxOperands operands = decoder->instruction->operands;
  decoder->is_lacking |= index >= operands.count;
  return index < operands.count ? &operands.items[index] : &none;
}

void add_input(Decoder *decoder, SimOp *op, const PtxOperand *operand, SimType type) {
  if (operand->kind == PTX_OPERAND_VECTOR) {
    EACH (part, operand->parts)
      add_input(decoder, op, part, type);
  } else if (op->input_count < MOST_INPUTS) {
    op->in[op->input_count++] = input_slot(decoder, operand, type);
  } else {
    decoder->is_lacking = true;
  }
}

void add_outputs(Decoder *decoder, SimOp *op, const PtxOperand *operand) {
  if (operand->kind == PTX_OPERAND_VECTOR || operand->kind == PTX_OPERAND_PAIR) {
    EACH (part, operand->parts)
      add_outputs(decoder, op, part);
  } else if (op->output_count < MOST_OUTPUTS) {
    op->out[op->output_count++] = output_slot(decoder, operand);
  } else {
    decoder->is_lacking = true;
  }
}

void set_address(Decoder *decoder, SimOp *op, const PtxOperand *address) {
  decoder->is_lacking |= address->kind != PTX_OPERAND_ADDRESS || address->parts.count != 1;
  if (decoder->is_lacking)
    return;
  PtxOperand base = address->parts.items[0];
  op->offset = base.value;
  base.value = 0;
  op->is_in_frame = is_in_frame(decoder, base.symbol);
  if (op->is_in_frame)
    op->offset += decoder->frame_offsets[base.symbol->index];
  if (base.symbol && base.symbol->space == PTX_SPACE_SHARED)
    op->window = IN_SHARED;
  op->in[op->input_count++] =
      op->is_in_frame ? constant_slot(decoder, 0) : input_slot(decoder, &base, (SimType){0});
}

RegisterSlot address_slot(Decoder *decoder, const PtxOperand *address) {
  SimOp sum = {OP_COMPUTE, .scalar = integer_add, .type = {TYPE_BITS, 64, false}};
  PtxOperand first = *address;
  first.parts.count = first.parts.count > 0;
  set_address(decoder, &sum, &first);
  decoder->is_lacking |= sum.is_in_frame;
  if (!sum.offset)
    return sum.in[0];
  sum.in[sum.input_count++] = constant_slot(decoder, (uint64_t)sum.offset);
  return result_of(decoder, sum);
}

unsigned add_slots(Decoder *decoder, Slots *slots, const PtxOperand *operand, bool are_outputs) {
  size_t count = operand->kind == PTX_OPERAND_VECTOR ? operand->parts.count : 1;
  for (size_t i = 0; i < count; i++) {
    const PtxOperand *part =
        operand->kind == PTX_OPERAND_VECTOR ? &operand->parts.items[i] : operand;
    RegisterSlot slot =
        are_outputs ? output_slot(decoder, part) : input_slot(decoder, part, (SimType){0});
    PUSH(decoder->arena, *slots, slot);
  }
  return (unsigned)count;
}

Passed passed_as(Decoder *decoder, const PtxSymbol *symbol) {
  if (symbol->kind == PTX_SYMBOL_REGISTER)
    return (Passed){.slot = (RegisterSlot)symbol->index};
  decoder->is_lacking |= !is_in_frame(decoder, symbol);
  return (Passed){0, decoder->is_lacking ? 0 : decoder->frame_offsets[symbol->index],
                  size_of_variable(symbol)};
}
