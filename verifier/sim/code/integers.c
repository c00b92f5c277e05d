#include "verifier/sim/code/scalars.h"

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static Wide value_of(SimType type, uint64_t bits) {
  return type.kind == TYPE_SIGNED ? (Wide)sign_extended(bits, type.bits)
                                  : (Wide)low_bits(bits, type.bits);
}

static uint64_t saturated(int64_t value) {
  return (uint64_t)(value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : value);
}

static uint64_t sum_of(const SimOp *op, uint64_t a, uint64_t b, uint64_t carry) {
  unsigned bits = op->type.bits;
  if (op->part == PART_CARRY)
    return (uint64_t)(((UnsignedWide)low_bits(a, bits) + low_bits(b, bits) + carry) >> bits);
  return has(op, Q_SAT) ? saturated(sign_extended(a, 32) + sign_extended(b, 32)) : a + b + carry;
}

uint64_t integer_add(const SimOp *op, const uint64_t *in) {
  return sum_of(op, in[0], in[1], in[2] & 1);
}

uint64_t integer_subtract(const SimOp *op, const uint64_t *in) {
  unsigned bits = op->type.bits;
  if (op->part == PART_CARRY)
    return low_bits(in[0], bits) < (UnsignedWide)low_bits(in[1], bits) + (in[2] & 1);
  return has(op, Q_SAT) ? saturated(sign_extended(in[0], 32) - sign_extended(in[1], 32))
                        : in[0] - in[1] - (in[2] & 1);
}

uint64_t integer_multiply(const SimOp *op, const uint64_t *in) {
  if (!has(op, Q_HI))
    return extended(in[0], op->type) * extended(in[1], op->type);
  UnsignedWide product =
      (UnsignedWide)value_of(op->type, in[0]) * (UnsignedWide)value_of(op->type, in[1]);
  return (uint64_t)(product >> op->type.bits);
}

uint64_t integer_multiply_add(const SimOp *op, const uint64_t *in) {
  return sum_of(op, integer_multiply(op, in), in[2], in[3] & 1);
}

// With no third input, which then reads as 0, it is mul24.
uint64_t integer_multiply_24(const SimOp *op, const uint64_t *in) {
  SimType narrow = {op->type.kind, 24, false};
  uint64_t product = extended(in[0], narrow) * extended(in[1], narrow);
  return sum_of(op, has(op, Q_HI) ? product >> 16 : product, in[2], 0);
}

unsigned compare_integers(SimType type, uint64_t a, uint64_t b) {
  Wide left = value_of(type, a), right = value_of(type, b);
  return left < right ? IF_LESS : left == right ? IF_EQUAL : IF_GREATER;
}

uint64_t integer_distance(const SimOp *op, const uint64_t *in) {
  return in[2] +
         (compare_integers(op->type, in[0], in[1]) == IF_LESS ? in[1] - in[0] : in[0] - in[1]);
}

uint64_t integer_byte_distances(const SimOp *op, const uint64_t *in) {
  SimType byte = {op->type.kind, 8, false};
  uint64_t result = has(op, Q_ADD) ? in[2] : 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    Wide difference = value_of(byte, in[0] >> shift) - value_of(byte, in[1] >> shift);
    result += (uint64_t)(difference < 0 ? -difference : difference) << (has(op, Q_ADD) ? 0 : shift);
  }
  return result;
}

// PTX leaves the result for a divisor of 0 open.
uint64_t integer_divide(const SimOp *op, const uint64_t *in) {
  Wide divisor = value_of(op->type, in[1]);
  return divisor ? (uint64_t)(value_of(op->type, in[0]) / divisor) : UINT64_MAX;
}

uint64_t integer_remainder(const SimOp *op, const uint64_t *in) {
  Wide divisor = value_of(op->type, in[1]);
  return divisor ? (uint64_t)(value_of(op->type, in[0]) % divisor) : UINT64_MAX;
}

uint64_t integer_abs(const SimOp *op, const uint64_t *in) {
  return sign_extended(in[0], op->type.bits) < 0 ? 0 - in[0] : in[0];
}

uint64_t integer_negate(const SimOp *op, const uint64_t *in) {
  (void)op;
  return 0 - in[0];
}

static uint64_t unless_negative(const SimOp *op, uint64_t value) {
  return has(op, Q_RELU) && sign_extended(value, op->type.bits) < 0 ? 0 : value;
}

uint64_t integer_min(const SimOp *op, const uint64_t *in) {
  return unless_negative(op, in[compare_integers(op->type, in[0], in[1]) != IF_LESS]);
}

uint64_t integer_max(const SimOp *op, const uint64_t *in) {
  return unless_negative(op, in[compare_integers(op->type, in[0], in[1]) == IF_LESS]);
}

// The variant is how many products there are.
uint64_t integer_dot(const SimOp *op, const uint64_t *in) {
  SimType left = {op->type.kind, (uint8_t)(32 / op->variant), false},
          right = {op->source_type.kind, 8, false};
  uint64_t sum = in[2], bytes = has(op, Q_HI) ? in[1] >> 16 : in[1];
  for (unsigned i = 0; i < op->variant; i++)
    sum += extended(in[0] >> i * left.bits, left) * extended(bytes >> i * 8, right);
  return sum;
}

uint64_t integer_increment(const SimOp *op, const uint64_t *in) {
  return compare_integers(op->type, in[0], in[1]) == IF_LESS ? in[0] + 1 : 0;
}

uint64_t integer_decrement(const SimOp *op, const uint64_t *in) {
  bool wraps = !extended(in[0], op->type) || compare_integers(op->type, in[0], in[1]) == IF_GREATER;
  return wraps ? in[1] : in[0] - 1;
}

uint64_t integer_swap_if_equal(const SimOp *op, const uint64_t *in) {
  return low_bits(in[0] ^ in[1], op->type.bits) ? in[0] : in[2];
}
