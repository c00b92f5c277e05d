// The formats that only tensor cores compute with: tf32, e4m3 and e5m2.
#include "verifier/sim/code/scalars.h"

#include <math.h>

enum { BITS_THAT_TF32_DROPS = 13, BYTE_SIGN = 0x80, BYTE_NAN = 0x7f };

static const SimType SINGLE = {TYPE_FLOAT, 32, false}, HALF = {TYPE_FLOAT, 16, false};
static const SimOp PLAIN;

double element_value(SimType type, uint64_t bits) {
  bits = low_bits(bits, type.bits);
  if (!is_floating(type))
    return (double)(int64_t)extended(bits, type);
  if (type.kind == TYPE_TENSOR_FLOAT)
    return float_value(&PLAIN, SINGLE, bits >> BITS_THAT_TF32_DROPS << BITS_THAT_TF32_DROPS);
  if (type.kind == TYPE_E5M2)
    return float_value(&PLAIN, HALF, bits << 8);
  if (type.kind != TYPE_E4M3)
    return float_value(&PLAIN, type, bits);
  // As the top of a half, its exponent is 8 too small.
  return (bits & BYTE_NAN) == BYTE_NAN
             ? NAN
             : 256 * float_value(&PLAIN, HALF, (bits & BYTE_SIGN) << 8 | (bits & BYTE_NAN) << 7);
}

// It always saturates. The count of units carries into the exponent by itself.
static uint64_t byte_bits(const SimOp *op, double value) {
  bool is_e4m3 = op->type.kind == TYPE_E4M3;
  int fraction = is_e4m3 ? 3 : 2, least = is_e4m3 ? -6 : -14;
  if (isnan(value))
    return BYTE_NAN;
  value = has(op, Q_RELU) && value <= 0 ? 0 : value;
  double size = fmin(fabs(value), is_e4m3 ? 448 : 57344);
  int exponent = size > 0 && ilogb(size) > least ? ilogb(size) : least;
  return (signbit(value) ? BYTE_SIGN : 0) | (((uint64_t)(exponent - least) << fraction) +
                                             (uint64_t)nearbyint(ldexp(size, fraction - exponent)));
}

static uint64_t tensor_float_bits(const SimOp *op, uint32_t bits) {
  const uint32_t unit = 1U << BITS_THAT_TF32_DROPS, infinity = 0x7f800000;
  uint32_t sign = bits & ~(uint32_t)INT32_MAX, size = bits & INT32_MAX;
  if (size > infinity)
    return has(op, Q_RNA) ? bits & -unit : INT32_MAX & -unit;
  size += has(op, Q_RNA) ? unit / 2 : has(op, Q_RN) ? unit / 2 - !(size & unit) : 0;
  size = has(op, Q_SATFINITE) && size >= infinity ? infinity - unit : size & -unit;
  return sign && has(op, Q_RELU) ? 0 : sign | size;
}

uint64_t convert_narrow(const SimOp *op, const uint64_t *in) {
  if (op->type.kind == TYPE_TENSOR_FLOAT)
    return tensor_float_bits(op, (uint32_t)in[0]);
  SimType from = op->source_type;
  uint64_t pair = 0;
  for (unsigned i = 0; i < 2; i++) {
    double value = element_value(from, from.is_pair ? in[0] >> i * from.bits % 64 : in[1 - i]);
    pair |= (op->type.bits == 8 ? byte_bits(op, value)
                                : float_bits(op->type, has(op, Q_RELU) && value <= 0 ? 0 : value))
            << i * op->type.bits;
  }
  return pair;
}
