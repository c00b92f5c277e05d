#include "verifier/sim/code/scalars.h"

#include <math.h>

#define SCALAR(name, result)                                                                       \
  uint64_t name(const SimOp *op, const uint64_t *in) {                                             \
    (void)op;                                                                                      \
    return result;                                                                                 \
  }

SCALAR(bits_move, in[0])
SCALAR(bits_second, in[1])
SCALAR(bits_and, in[0] & in[1])
SCALAR(bits_or, in[0] | in[1])
SCALAR(bits_xor, in[0] ^ in[1])
SCALAR(bits_not, ~in[0])
SCALAR(bits_logical_not, !low_bits(in[0], op->type.bits))
SCALAR(bits_select, in[!(in[2] & 1)])
SCALAR(bits_count, (uint64_t)__builtin_popcountll(low_bits(in[0], op->type.bits)))
SCALAR(bits_shift_left, (uint32_t)in[1] < 64 ? in[0] << (uint32_t)in[1] : 0)
SCALAR(bits_map_to_block, address_in_block(in[0], (uint8_t)in[1]))
// In this and bits_is_in_window, the last input is the block's own rank.
SCALAR(bits_rank_of_owner,
       (uint32_t)in[0] >> RANK_SHIFT ? ((uint32_t)in[0] >> RANK_SHIFT) - 1 : in[1])
// In these two, the variant is how many parts there are.
SCALAR(bits_unpack, in[0] >> op->part * (op->type.bits / op->variant))

uint64_t bits_pack(const SimOp *op, const uint64_t *in) {
  unsigned width = op->type.bits / op->variant;
  uint64_t whole = 0;
  for (unsigned i = 0; i < op->variant; i++)
    whole |= low_bits(in[i], width) << i * width;
  return whole;
}

uint64_t bits_lookup(const SimOp *op, const uint64_t *in) {
  (void)op;
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; row++)
    if (in[3] >> row & 1)
      result |=
          (row & 4 ? in[0] : ~in[0]) & (row & 2 ? in[1] : ~in[1]) & (row & 1 ? in[2] : ~in[2]);
  return result;
}

uint64_t bits_shift_right(const SimOp *op, const uint64_t *in) {
  uint32_t count = (uint32_t)in[1];
  if (op->type.kind == TYPE_SIGNED)
    return (uint64_t)(sign_extended(in[0], op->type.bits) >> (count < 64 ? count : 63));
  return count < 64 ? low_bits(in[0], op->type.bits) >> count : 0;
}

static unsigned clamped_or_wrapped(const SimOp *op, uint64_t count) {
  return has(op, Q_CLAMP) && (uint32_t)count >= 32 ? 32 : (unsigned)count % 32;
}

uint64_t bits_funnel(const SimOp *op, const uint64_t *in) {
  uint64_t both = in[1] << 32 | (uint32_t)in[0];
  unsigned count = clamped_or_wrapped(op, in[2]);
  return has(op, Q_L) ? both << count >> 32 : both >> count;
}

uint64_t bits_permute(const SimOp *op, const uint64_t *in) {
  (void)op;
  uint64_t both = in[1] << 32 | (uint32_t)in[0], result = 0;
  for (unsigned i = 0; i < 4; i++) {
    uint64_t choice = in[2] >> 4 * i, byte = both >> 8 * (choice & 7) & 0xff;
    result |= (choice & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

static unsigned length_of(uint64_t value) {
  return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

SCALAR(bits_leading_zeros, op->type.bits - length_of(low_bits(in[0], op->type.bits)))

uint64_t bits_find(const SimOp *op, const uint64_t *in) {
  uint64_t value = extended(in[0], op->type);
  unsigned length = length_of(op->type.kind == TYPE_SIGNED && (int64_t)value < 0 ? ~value : value);
  return length && has(op, Q_SHIFTAMT) ? op->type.bits - length : length - 1;
}

uint64_t bits_find_nth(const SimOp *op, const uint64_t *in) {
  (void)op;
  int64_t wanted = sign_extended(in[2], 32), step = wanted > 0 ? 1 : -1;
  for (uint64_t at = (uint32_t)in[1]; at < 32; at += (uint64_t)step) {
    if (in[0] >> at & 1 && (wanted == 0 || wanted == step))
      return at;
    if (!wanted)
      break;
    wanted -= in[0] >> at & 1 ? step : 0;
  }
  return UINT32_MAX;
}

uint64_t bits_reverse(const SimOp *op, const uint64_t *in) {
  uint64_t result = 0;
  for (unsigned i = 0; i < op->type.bits; i++)
    result = result << 1 | (in[0] >> i & 1);
  return result;
}

uint64_t bits_extract(const SimOp *op, const uint64_t *in) {
  unsigned first = (uint8_t)in[1], length = (uint8_t)in[2];
  uint64_t rest = bits_shift_right(op, (const uint64_t[]){in[0], first});
  return length
             ? extended(rest, (SimType){op->type.kind, (uint8_t)(length < 64 ? length : 64), false})
             : 0;
}

uint64_t bits_insert(const SimOp *op, const uint64_t *in) {
  unsigned first = (uint8_t)in[2];
  if (first >= op->type.bits)
    return in[1];
  uint64_t field = low_bits(UINT64_MAX, (uint8_t)in[3]) << first;
  return (in[1] & ~field) | (in[0] << first & field);
}

SCALAR(bits_mask, low_bits(UINT64_MAX, clamped_or_wrapped(op, in[1]))
                      << clamped_or_wrapped(op, in[0]))

uint64_t bits_extend(const SimOp *op, const uint64_t *in) {
  unsigned length = clamped_or_wrapped(op, in[1]);
  return length ? extended(in[0], (SimType){op->type.kind, (uint8_t)length, false}) : 0;
}

uint64_t bits_select_by_sign(const SimOp *op, const uint64_t *in) {
  bool takes_first = is_floating(op->source_type) ? float_value(op, op->source_type, in[2]) >= 0
                                                  : sign_extended(in[2], 32) >= 0;
  return in[!takes_first];
}

// `half` picks an element of a pair. setp's second result takes the opposite of the comparison.
static bool holds(const SimOp *op, const uint64_t *in, unsigned half, bool is_opposite) {
  SimType type = op->source_type;
  unsigned outcome = 0;
  if (is_floating(type)) {
    double a = float_value(op, type, in[0] >> 16 * half),
           b = float_value(op, type, in[1] >> 16 * half);
    outcome = isunordered(a, b) ? IF_UNORDERED : a < b ? IF_LESS : a == b ? IF_EQUAL : IF_GREATER;
  } else {
    outcome = compare_integers(type, in[0], in[1]);
  }
  bool result = ((outcome & op->variant) != 0) != is_opposite, other = in[2] & 1;
  return has(op, Q_AND) ? result && other : has(op, Q_XOR) ? result != other : result || other;
}

uint64_t bits_compare(const SimOp *op, const uint64_t *in) {
  bool is_pair = op->source_type.is_pair;
  if (op->type.bits == 1)
    return holds(op, in, is_pair ? op->part : 0, !is_pair && op->part);
  uint64_t truth = is_floating(op->type) ? float_bits(op->type, 1)
                   : is_pair             ? UINT16_MAX
                                         : UINT64_MAX;
  return holds(op, in, 0, false) * truth | (is_pair ? holds(op, in, 1, false) * truth << 16 : 0);
}

uint64_t bits_convert_address(const SimOp *op, const uint64_t *in) {
  if (op->window == IN_GLOBAL)
    return in[0];
  return has(op, Q_TO) ? (uint32_t)in[0] : address_in(op->window, in[0]);
}

uint64_t bits_is_in_window(const SimOp *op, const uint64_t *in) {
  return in[0] >> WINDOW_SHIFT == op->window &&
         (op->statement->instruction.space != PTX_SPACE_SHARED ||
          bits_rank_of_owner(op, in) == in[1]);
}
