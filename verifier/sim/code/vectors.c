// The commonest forms again, for a whole row at once. Each agrees bit for bit with its Scalar.
#include "verifier/sim/code/scalars.h"

#include <math.h>
#include <string.h>

#define VECTOR(name, result)                                                                       \
  VECTORISED static void name(const SimOp *op, const uint64_t *first, const uint64_t *second,      \
                              const uint64_t *third, uint64_t *results) {                          \
    const Settings is = {op->type, op->source_type, op->variant, op->window,                       \
                         has(op, Q_FTZ) ? SIGN : UINT32_MAX};                                      \
    _Pragma("omp simd") for (unsigned lane = 0; lane < WARP_SIZE; lane++) {                        \
      const uint64_t a = first[lane], b = second[lane], c = third[lane];                           \
      (void)is, (void)a, (void)b, (void)c;                                                         \
      results[lane] = (result);                                                                    \
    }                                                                                              \
  }
#define INLINE static inline __attribute__((always_inline))

static const uint32_t SIGN = 0x80000000, EXPONENT = 0x7f800000, CANONICAL_NAN = 0x7fffffff;

typedef struct {
  SimType type, source_type;
  uint64_t variant, window;
  uint32_t kept_of_subnormal;
} Settings;

INLINE uint32_t flushed(uint32_t bits, uint32_t kept) {
  return bits & (bits & EXPONENT ? UINT32_MAX : kept);
}

INLINE float single_of(uint64_t bits, uint32_t kept) {
  uint32_t word = flushed((uint32_t)bits, kept);
  float value;
  memcpy(&value, &word, sizeof value);
  return value;
}

INLINE uint64_t single_bits(float value, uint32_t kept) {
  uint32_t word;
  memcpy(&word, &value, sizeof word);
  return (word & ~SIGN) > EXPONENT ? CANONICAL_NAN : flushed(word, kept);
}

INLINE double double_of(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

INLINE uint64_t double_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

INLINE uint64_t widened(uint64_t value, SimType type) {
  uint64_t sign = (uint64_t)(type.kind == TYPE_SIGNED) << (type.bits - 1);
  return ((value & UINT64_MAX >> (64 - type.bits)) ^ sign) - sign;
}

// Compares, as a signed number, in the order of its type.
INLINE int64_t rank_of(uint64_t value, SimType type) {
  return (int64_t)(value << (64 - type.bits) ^ (uint64_t)(type.kind != TYPE_SIGNED) << 63);
}

INLINE uint64_t at_most(uint64_t count, uint64_t limit) {
  return (count & UINT32_MAX) < limit ? count & UINT32_MAX : limit;
}

#define COMPARED(x, y)                                                                             \
  (((x) < (y)    ? is.variant                                                                      \
    : (x) == (y) ? is.variant >> 1                                                                 \
    : (x) > (y)  ? is.variant >> 2                                                                 \
                 : is.variant >> 3) &                                                              \
   1)
#define SINGLE(bits) single_of(bits, is.kept_of_subnormal)
#define SINGLES(name, result) VECTOR(name, single_bits(result, is.kept_of_subnormal))
#define DOUBLES(name, result) VECTOR(name, double_bits(result))

VECTOR(move_all, a)
VECTOR(and_all, (a & b))
VECTOR(or_all, a | b)
VECTOR(xor_all, a ^ b)
VECTOR(invert_all, ~a)
VECTOR(select_all, c & 1 ? a : b)
VECTOR(negate_all, 0 - a)
VECTOR(add_all, a + b)
VECTOR(subtract_all, a - b)
VECTOR(multiply_words, (a & UINT32_MAX) * (b & UINT32_MAX) + c)
VECTOR(multiply_all, widened(a, is.type) * widened(b, is.type) + c)
VECTOR(multiply_high, widened(a, is.type) * widened(b, is.type) >> 32)
VECTOR(shift_left, at_most(b, 64) < 64 ? a << at_most(b, 63) : 0)
VECTOR(shift_right, at_most(b, 64) < 64 ? widened(a, is.type) >> at_most(b, 63) : 0)
VECTOR(shift_signed, (uint64_t)((int64_t)widened(a, is.type) >> at_most(b, 63)))
VECTOR(least_of_all, rank_of(a, is.type) < rank_of(b, is.type) ? a : b)
VECTOR(most_of_all, rank_of(a, is.type) < rank_of(b, is.type) ? b : a)
VECTOR(convert_integers, widened(widened(a, is.source_type), is.type))
VECTOR(pack_halves, (a & UINT64_MAX >> (64 - is.type.bits / 2)) | b << is.type.bits / 2)
VECTOR(upper_halves, a >> is.type.bits / 2)
VECTOR(enter_window, is.window << WINDOW_SHIFT | (a & UINT32_MAX))
VECTOR(compare_all, COMPARED(rank_of(a, is.source_type), rank_of(b, is.source_type)))
VECTOR(compare_singles, COMPARED(SINGLE(a), SINGLE(b)))
VECTOR(compare_doubles, COMPARED(double_of(a), double_of(b)))
SINGLES(add_singles, SINGLE(a) + SINGLE(b))
SINGLES(subtract_singles, SINGLE(a) - SINGLE(b))
SINGLES(multiply_singles, SINGLE(a) * SINGLE(b))
SINGLES(fuse_singles, fmaf(SINGLE(a), SINGLE(b), SINGLE(c)))
SINGLES(divide_singles, SINGLE(a) / SINGLE(b))
SINGLES(invert_singles, 1 / SINGLE(a))
SINGLES(root_singles, sqrtf(SINGLE(a)))
SINGLES(inverse_root_singles, (float)(1 / sqrt((double)SINGLE(a))))
SINGLES(negate_singles, -SINGLE(a))
SINGLES(abs_singles, fabsf(SINGLE(a)))
SINGLES(singles_of_integers, (float)(int64_t)widened(a, is.source_type))
DOUBLES(add_doubles, double_of(a) + double_of(b))
DOUBLES(subtract_doubles, double_of(a) - double_of(b))
DOUBLES(multiply_doubles, double_of(a) * double_of(b))
DOUBLES(fuse_doubles, fma(double_of(a), double_of(b), double_of(c)))
DOUBLES(divide_doubles, double_of(a) / double_of(b))

static Vector *for_floats(const SimOp *op) {
  static Vector *const forms[FLOAT_TANH + 1][2] = {
      [FLOAT_ADD] = {add_singles, add_doubles},
      [FLOAT_SUBTRACT] = {subtract_singles, subtract_doubles},
      [FLOAT_MULTIPLY] = {multiply_singles, multiply_doubles},
      [FLOAT_FUSED] = {fuse_singles, fuse_doubles},
      [FLOAT_DIVIDE] = {divide_singles, divide_doubles},
      [FLOAT_RECIPROCAL] = {invert_singles},
      [FLOAT_ROOT] = {root_singles},
      [FLOAT_INVERSE_ROOT] = {inverse_root_singles}};
  bool is_double = op->type.bits == 64;
  if (op->type.kind != TYPE_FLOAT || op->type.bits < 32 || (is_double && has(op, Q_FTZ)))
    return NULL;
  if (op->scalar == float_arithmetic)
    return forms[op->variant][is_double];
  if (op->scalar == convert && !is_floating(op->source_type) && op->source_type.bits <= 32)
    return is_double ? NULL : singles_of_integers;
  return is_double                    ? NULL
         : op->scalar == float_negate ? negate_singles
         : op->scalar == float_abs    ? abs_singles
                                      : NULL;
}

static Vector *for_comparison(const SimOp *op) {
  SimType type = op->source_type;
  if (op->type.bits != 1 || op->input_count != 2)
    return NULL;
  return !is_floating(type) ? compare_all
         : type.bits == 32  ? compare_singles
         : type.bits == 64  ? compare_doubles
                            : NULL;
}

static Vector *for_product(const SimOp *op) {
  if (op->input_count > (op->scalar == integer_multiply ? 2 : 3))
    return NULL;
  if (has(op, Q_HI))
    return op->scalar == integer_multiply && op->type.bits == 32 ? multiply_high : NULL;
  bool needs_no_sign = op->type.kind != TYPE_SIGNED || !has(op, Q_WIDE);
  return op->type.bits == 32 && needs_no_sign ? multiply_words : multiply_all;
}

Vector *vector_form_of(const SimOp *op) {
  static const struct {
    Scalar *scalar;
    unsigned inputs;
    Vector *vector;
  } forms[] = {{bits_move, 1, move_all},
               {bits_and, 2, and_all},
               {bits_or, 2, or_all},
               {bits_xor, 2, xor_all},
               {bits_not, 1, invert_all},
               {bits_select, 3, select_all},
               {integer_negate, 1, negate_all},
               {integer_add, 2, add_all},
               {integer_subtract, 2, subtract_all},
               {bits_shift_left, 2, shift_left},
               {integer_min, 2, least_of_all},
               {integer_max, 2, most_of_all}};
  if (op->kind == OP_COMPUTE && op->variant == 2 &&
      (op->scalar == bits_pack || op->scalar == bits_unpack))
    return op->scalar == bits_pack ? pack_halves : op->part ? upper_halves : move_all;
  if (op->kind != OP_COMPUTE || op->part || op->rounding || op->type.is_pair ||
      op->source_type.is_pair || has(op, Q_SAT) || has(op, Q_RELU))
    return NULL;
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    if (forms[i].scalar == op->scalar && forms[i].inputs == op->input_count)
      return forms[i].vector;
  if (op->scalar == bits_compare)
    return for_comparison(op);
  if (op->scalar == integer_multiply || op->scalar == integer_multiply_add)
    return for_product(op);
  if (op->scalar == bits_shift_right)
    return op->type.kind == TYPE_SIGNED ? shift_signed : shift_right;
  if (op->scalar == bits_convert_address)
    return op->window == IN_GLOBAL ? move_all : has(op, Q_TO) ? NULL : enter_window;
  if (op->scalar == convert && !is_floating(op->type))
    return is_floating(op->source_type) ? NULL : convert_integers;
  return for_floats(op);
}
