// tex, tld4, suld and sust. A texture has one level, so a level or a gradient changes nothing.
#include "verifier/sim/code/decoder.h"

#include <fnmatch.h>
#include <string.h>

static size_t position_in(const char *const *names, size_t count, const char *name) {
  size_t at = 0;
  while (at < count && strcmp(names[at], name) != 0)
    at++;
  return at;
}

bool decode_texture(Decoder *decoder, SimOp *op) {
  static const char *const uses[] = {"tex", "tld4", "suld", "sust"};
  static const char *const shapes[] = {"1d", "2d", "3d", "a1d", "a2d", "cube"};
  static const char *const channels[] = {"r", "g", "b", "a"};
  const PtxInstruction *instruction = decoder->instruction;
  op->variant = (uint8_t)position_in(uses, COUNT_OF(uses), instruction->opcode);
  if (op->variant == COUNT_OF(uses))
    return false;
  op->kind = OP_TEXTURE;
  decoder->is_lacking = false;
  EACH (name, instruction->qualifiers) {
    size_t shape = position_in(shapes, COUNT_OF(shapes), *name),
           channel = position_in(channels, COUNT_OF(channels), *name);
    if (shape < COUNT_OF(shapes))
      op->part = (uint8_t)shape;
    else if (channel < COUNT_OF(channels))
      op->offset = (int64_t)channel;
    else
      decoder->is_lacking |=
          fnmatch("@(v[24]|[usf]32|b@(8|16|32|64)|level|grad|trap|zero|clamp|c?)", *name,
                  FNM_EXTMATCH) != 0;
  }
  bool stores = op->variant == SURFACE_STORE;
  const PtxOperand *place = operand_at(decoder, !stores);
  decoder->is_lacking |= place->kind != PTX_OPERAND_ADDRESS || place->parts.count != 2 ||
                         (!stores && operand_at(decoder, 0)->kind == PTX_OPERAND_PAIR);
  if (decoder->is_lacking)
    return true;
  add_input(decoder, op, &place->parts.items[0], op->source_type);
  add_slots(decoder, &op->more_in, &place->parts.items[1], false);
  while (op->more_in.count < MOST_OUTPUTS)
    PUSH(decoder->arena, op->more_in, constant_slot(decoder, 0));
  if (stores)
    add_slots(decoder, &op->more_in, operand_at(decoder, 1), false);
  else
    add_outputs(decoder, op, operand_at(decoder, 0));
  return true;
}
