// Every format is widened to a double, and the result rounded back. A double holds more than twice
// the digits of the narrower formats, so rounding twice changes only a fused product and sum.
#include "verifier/sim/code/scalars.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static int fraction_bits(SimType type) {
  return type.kind == TYPE_BRAIN_FLOAT ? 7 : type.bits == 16 ? 10 : type.bits == 32 ? 23 : 52;
}

static int largest_exponent(SimType type) {
  return (1 << (type.bits - 2 - fraction_bits(type))) - 1;
}

static uint64_t sign_bit(SimType type) {
  return UINT64_C(1) << (type.bits - 1);
}

static uint64_t infinity_bits(SimType type) {
  return (sign_bit(type) - 1) & ~low_bits(UINT64_MAX, (unsigned)fraction_bits(type));
}

static uint64_t flushed(const SimOp *op, SimType type, uint64_t bits) {
  return has(op, Q_FTZ) && !(bits & infinity_bits(type)) ? bits & sign_bit(type) : bits;
}

static double widened(SimType type, uint64_t bits) {
  if (type.bits == 64) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
  }
  if (type.bits == 32 || type.kind == TYPE_BRAIN_FLOAT) {
    uint32_t word = (uint32_t)bits << (32 - type.bits);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
  }
  int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent     ? (1024 + fraction) * 0x1p-25 * (1 << exponent)
                               : fraction * 0x1p-24;
  return bits & sign_bit(type) ? -size : size;
}

double float_value(const SimOp *op, SimType type, uint64_t bits) {
  return widened(type, flushed(op, type, bits));
}

// The count of units carries into the exponent by itself.
static uint64_t half_bits(SimType type, double value) {
  uint64_t sign = signbit(value) ? sign_bit(type) : 0;
  if (isinf(value) || value == 0)
    return sign | (value == 0 ? 0 : infinity_bits(type));
  int least = 1 - largest_exponent(type), exponent = ilogb(value) > least ? ilogb(value) : least;
  uint64_t units = (uint64_t)fabs(nearbyint(ldexp(value, fraction_bits(type) - exponent)));
  uint64_t size = ((uint64_t)(exponent - least) << fraction_bits(type)) + units;
  bool may_overflow =
      fegetround() == FE_TONEAREST || fegetround() == (sign ? FE_DOWNWARD : FE_UPWARD);
  return sign | (size < infinity_bits(type) ? size : infinity_bits(type) - !may_overflow);
}

uint64_t float_bits(SimType type, double value) {
  if (type.bits == 64) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }
  if (isnan(value))
    return sign_bit(type) - 1;
  if (type.bits == 16)
    return half_bits(type, value);
  float single = (float)value;
  uint32_t word;
  memcpy(&word, &single, sizeof word);
  return word;
}

static uint64_t finished(const SimOp *op, double value) {
  if (has(op, Q_SAT))
    value = value > 1 ? 1 : value > 0 ? value : 0;
  if (has(op, Q_RELU) && value <= 0)
    value = 0;
  return flushed(op, op->type, float_bits(op->type, value));
}

// Cut short with its last bit set, a sum is never taken for a tie.
static double fused_for_half(double a, double b, double c) {
  volatile double product = a * b, sum = product + c;
  double part = sum - product, error = (product - (sum - part)) + (c - part);
  SimType wide = {TYPE_FLOAT, 64, false};
  if (!isfinite(sum) || error == 0 || float_bits(wide, sum) & 1)
    return sum;
  return nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

static double extreme(const SimOp *op, double a, double b) {
  if (isunordered(a, b))
    return has(op, Q_KEEP_NAN) ? NAN : isnan(a) ? b : a;
  bool is_less = a < b || (a == b && signbit(a));
  return is_less == (op->variant == FLOAT_MIN) ? a : b;
}

static double outcome(const SimOp *op, double a, double b, double c) {
  switch ((FloatOperation)op->variant) {
  case FLOAT_ADD:
    return a + b;
  case FLOAT_SUBTRACT:
    return a - b;
  case FLOAT_MULTIPLY:
    return a * b;
  case FLOAT_FUSED:
    return op->type.bits == 64   ? fma(a, b, c)
           : op->type.bits == 32 ? fmaf((float)a, (float)b, (float)c)
                                 : fused_for_half(a, b, c);
  case FLOAT_DIVIDE:
    return a / b;
  case FLOAT_MIN:
  case FLOAT_MAX:
    return extreme(op, a, b);
  case FLOAT_RECIPROCAL:
    return 1 / a;
  case FLOAT_ROOT:
    return sqrt(a);
  case FLOAT_INVERSE_ROOT:
    return 1 / sqrt(a);
  case FLOAT_SINE:
    return sin(a);
  case FLOAT_COSINE:
    return cos(a);
  case FLOAT_LOG2:
    return log2(a);
  case FLOAT_EXP2:
    return exp2(a);
  default:
    return tanh(a);
  }
}

static uint64_t element_of(const SimOp *op, const uint64_t *in, unsigned shift) {
  SimType type = op->type;
  double value =
      outcome(op, float_value(op, type, in[0] >> shift), float_value(op, type, in[1] >> shift),
              float_value(op, type, in[2] >> shift));
  return finished(op, value) << shift;
}

uint64_t float_arithmetic(const SimOp *op, const uint64_t *in) {
  return element_of(op, in, 0) | (op->type.is_pair ? element_of(op, in, 16) : 0);
}

static uint64_t with_sign(const SimOp *op, uint64_t bits, uint64_t kept) {
  uint64_t result = 0;
  for (unsigned shift = 0; shift <= 16U * op->type.is_pair; shift += 16) {
    uint64_t element = flushed(op, op->type, low_bits(bits >> shift, op->type.bits));
    bool is_canonical = op->type.bits < 64 && isnan(widened(op->type, element));
    result |= (is_canonical ? sign_bit(op->type) - 1 : (element ^ sign_bit(op->type)) & kept)
              << shift;
  }
  return result;
}

uint64_t float_abs(const SimOp *op, const uint64_t *in) {
  return with_sign(op, in[0], ~sign_bit(op->type));
}

uint64_t float_negate(const SimOp *op, const uint64_t *in) {
  return with_sign(op, in[0], UINT64_MAX);
}

uint64_t float_copy_sign(const SimOp *op, const uint64_t *in) {
  return (in[0] & sign_bit(op->type)) | (in[1] & ~sign_bit(op->type));
}

// Zero counts as normal.
uint64_t float_test(const SimOp *op, const uint64_t *in) {
  double value = widened(op->type, in[0]);
  bool is_subnormal = value != 0 && !(in[0] & infinity_bits(op->type));
  return has(op, Q_FINITE)       ? isfinite(value) != 0
         : has(op, Q_INFINITE)   ? isinf(value) != 0
         : has(op, Q_NUMBER)     ? !isnan(value)
         : has(op, Q_NOTANUMBER) ? isnan(value) != 0
         : has(op, Q_NORMAL)     ? isfinite(value) && !is_subnormal
                                 : is_subnormal;
}

static uint64_t saturated(SimType type, long double value) {
  uint64_t most = type.kind == TYPE_SIGNED ? sign_bit(type) - 1 : low_bits(UINT64_MAX, type.bits);
  int64_t least = type.kind == TYPE_SIGNED ? -(int64_t)most - 1 : 0;
  return value >= (long double)most    ? most
         : value <= (long double)least ? (uint64_t)least
         : value < 0                   ? (uint64_t)(int64_t)value
                                       : (uint64_t)value;
}

static uint64_t convert_integer(const SimOp *op, uint64_t bits) {
  bits = extended(bits, op->source_type);
  if (!is_floating(op->type) && !has(op, Q_SAT))
    return extended(bits, op->type);
  long double value =
      op->source_type.kind == TYPE_SIGNED ? (long double)(int64_t)bits : (long double)bits;
  if (!is_floating(op->type))
    return saturated(op->type, value);
  return finished(op, op->type.bits == 32 ? (float)value : (double)value);
}

// .ftz flushes only what is of single precision.
static uint64_t convert_float(const SimOp *op, uint64_t bits) {
  SimType from = op->source_type, to = op->type;
  double value = from.bits == 32 ? float_value(op, from, bits) : widened(from, bits);
  if (has(op, Q_RNI) || has(op, Q_RZI) || has(op, Q_RMI) || has(op, Q_RPI))
    value = nearbyint(value);
  // Only from a double does a NaN keep its sign, and the top of its payload.
  if (isnan(value) && from.bits == 64 && to.kind == TYPE_FLOAT && !has(op, Q_SAT))
    return (bits >> 63 ? sign_bit(to) : 0) | infinity_bits(to) |
           (low_bits(bits, 52) | UINT64_C(1) << 51) >> (52 - fraction_bits(to));
  if (is_floating(to))
    return to.bits == 32 || has(op, Q_SAT) || has(op, Q_RELU) ? finished(op, value)
                                                              : float_bits(to, value);
  if (isnan(value))
    return from.bits == 64 || to.bits == 64 ? extended(sign_bit(to), to) : 0;
  return saturated(to, value);
}

uint64_t convert(const SimOp *op, const uint64_t *in) {
  if (!is_floating(op->source_type))
    return convert_integer(op, in[0]);
  // A brain float is the top half of a single, whatever its bits.
  if (op->source_type.kind == TYPE_BRAIN_FLOAT && op->type.kind == TYPE_FLOAT &&
      op->type.bits == 32)
    return flushed(op, op->type, (uint32_t)in[0] << 16);
  return op->type.is_pair ? convert_float(op, in[0]) << 16 | convert_float(op, in[1])
                          : convert_float(op, in[0]);
}
