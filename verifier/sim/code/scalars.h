// What each instruction computes for one lane, after the PTX ISA's "Instruction Set".
#ifndef CUDALINT_CODE_SCALARS_H
#define CUDALINT_CODE_SCALARS_H

#include "verifier/sim/code/code.h"

static inline uint64_t low_bits(uint64_t value, unsigned count) {
  return count < 64 ? value & ((UINT64_C(1) << count) - 1) : value;
}

static inline int64_t sign_extended(uint64_t value, unsigned bits) {
  return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t extended(uint64_t value, SimType type) {
  return type.kind == TYPE_SIGNED ? (uint64_t)sign_extended(value, type.bits)
                                  : low_bits(value, type.bits);
}

static inline bool is_floating(SimType type) {
  return type.kind >= TYPE_FLOAT;
}

// The variant of a comparison: the outcomes for which it holds.
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4, IF_UNORDERED = 8 };
// The part of an addition with .cc.
enum { PART_RESULT, PART_CARRY };

// integers.c
Scalar integer_add, integer_subtract, integer_multiply, integer_multiply_add, integer_multiply_24,
    integer_distance, integer_byte_distances, integer_divide, integer_remainder, integer_abs,
    integer_negate, integer_min, integer_max, integer_dot, integer_increment, integer_decrement,
    integer_swap_if_equal;
unsigned compare_integers(SimType type, uint64_t a, uint64_t b);

// bits.c
Scalar bits_move, bits_second, bits_pack, bits_unpack, bits_and, bits_or, bits_xor, bits_not,
    bits_logical_not, bits_lookup, bits_shift_left, bits_shift_right, bits_funnel, bits_permute,
    bits_count, bits_leading_zeros, bits_find, bits_find_nth, bits_reverse, bits_extract,
    bits_insert, bits_mask, bits_extend, bits_select, bits_select_by_sign, bits_compare,
    bits_convert_address, bits_is_in_window, bits_map_to_block, bits_rank_of_owner;

// floats.c
Scalar float_arithmetic, float_abs, float_negate, float_copy_sign, float_test, convert;
// The variant of float_arithmetic.
typedef enum {
  FLOAT_ADD,
  FLOAT_SUBTRACT,
  FLOAT_MULTIPLY,
  FLOAT_FUSED,
  FLOAT_DIVIDE,
  FLOAT_MIN,
  FLOAT_MAX,
  FLOAT_RECIPROCAL,
  FLOAT_ROOT,
  FLOAT_INVERSE_ROOT,
  FLOAT_SINE,
  FLOAT_COSINE,
  FLOAT_LOG2,
  FLOAT_EXP2,
  FLOAT_TANH,
} FloatOperation;
double float_value(const SimOp *op, SimType type, uint64_t bits);
// It rounds as the processor is set to.
uint64_t float_bits(SimType type, double value);

// vectors.c. NULL if it has none.
Vector *vector_form_of(const SimOp *op);

// narrow.c
Scalar convert_narrow;
// Of any type that a matrix can have.
double element_value(SimType type, uint64_t bits);

#endif
