// Floating-point arithmetic, and the library functions and PTX instructions that indices are made
// from.
#include "analyzer/trial/run.h"
#include "common/base/text.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

static double real_of(Cell cell) {
  double number = (double)cell.number;
  if (is_real(cell))
    memcpy(&number, &cell.number, sizeof number);
  return number;
}

// A whole number is kept as one, so that it equals the same number of an integer type.
static Cell real_cell(Type type, double number, uint32_t taint) {
  static const double LARGEST_WHOLE = 0x1p62;
  number = type.kind != TYPE_FLOAT && type.kind != TYPE_OTHER ? trunc(number)
           : type.bits == 32                                  ? (double)(float)number
                                                              : number;
  if (fabs(number) < LARGEST_WHOLE && number == trunc(number))
    return (Cell){(int64_t)number, 0, taint};
  Cell cell = {0, SALT_OF_A_REAL, taint | (type.kind == TYPE_INTEGER ? HIDDEN : 0U)};
  memcpy(&cell.number, &number, sizeof number);
  return cell;
}

Cell real_arithmetic(const Value *operation, Cell left, Cell right) {
  double a = real_of(left), b = real_of(right);
  uint32_t taint = left.taint | right.taint;
  // clang-format off
  switch (operation->op) {
  case OP_CAST: break;
  case OP_ADD: a += b; break;
  case OP_SUB: a -= b; break;
  case OP_MUL: a *= b; break;
  case OP_DIV: a /= b; break;
  case OP_MIN: a = fmin(a, b); break;
  case OP_MAX: a = fmax(a, b); break;
  case OP_EQUAL: a = a == b; break;
  case OP_LESS: a = a < b; break;
  default: return (Cell){0, (uint32_t)scrambled((uint64_t)left.number, (uint64_t)right.number), taint | DATA};
  }
  // clang-format on
  return real_cell(operation->type, a, taint);
}

// clang-format off
static double same(double a) { return a; }
static double reciprocal(double a) { return 1 / a; }
static double reciprocal_root(double a) { return 1 / sqrt(a); }
static double sum(double a, double b) { return a + b; }
static double difference(double a, double b) { return a - b; }
static double product(double a, double b) { return a * b; }
static double quotient(double a, double b) { return a / b; }
static double scaled(double a, double b) { return a * exp2(b); }
// clang-format on

typedef struct {
  uint64_t in[4];
  Type type; // Of the result.
} Words;

static uint64_t reversed_bits(Words words) {
  uint64_t result = 0;
  for (unsigned bit = 0; bit < words.type.bits; bit++)
    result = result << 1 | (words.in[0] >> bit & 1);
  return result;
}

static uint64_t high_product(Words words) {
  __extension__ typedef __int128 Wide;
  if (words.type.bits <= 32)
    return words.type.is_signed
               ? (uint64_t)((int64_t)(int32_t)words.in[0] * (int32_t)words.in[1] >> 32)
               : (words.in[0] & UINT32_MAX) * (words.in[1] & UINT32_MAX) >> 32;
  uint64_t high = (uint64_t)((Wide)(int64_t)words.in[0] * (int64_t)words.in[1] >> 64);
  return words.type.is_signed
             ? high
             : high + (words.in[0] >> 63) * words.in[1] + (words.in[1] >> 63) * words.in[0];
}

static uint64_t joined(Words words) {
  return words.in[1] << 32 | (words.in[0] & UINT32_MAX);
}

static uint64_t permuted_bytes(Words words) {
  uint64_t result = 0;
  for (unsigned byte = 0; byte < 4; byte++)
    result |= (joined(words) >> 8 * (words.in[2] >> 4 * byte & 7) & UINT8_MAX) << 8 * byte;
  return result;
}

static uint64_t low_bits(uint64_t count) {
  return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static uint64_t extracted_field(Words words) {
  uint64_t length = words.in[2] & UINT8_MAX, sign = low_bits(length) ^ low_bits(length) >> 1;
  uint64_t field = words.in[0] >> (words.in[1] & 63) & low_bits(length);
  return words.type.is_signed ? (field ^ sign) - sign : field;
}

static uint64_t inserted_field(Words words) {
  uint64_t mask = low_bits(words.in[3] & UINT8_MAX) << (words.in[2] & 63);
  return (words.in[0] << (words.in[2] & 63) & mask) | (words.in[1] & ~mask);
}

static uint64_t looked_up_logic(Words words) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; row++)
    if (words.in[3] >> row & 1)
      result |= (row & 4 ? words.in[0] : ~words.in[0]) & (row & 2 ? words.in[1] : ~words.in[1]) &
                (row & 1 ? words.in[2] : ~words.in[2]);
  return result;
}

// clang-format off
static uint64_t magnitude(uint64_t word) { return word >> 63 ? -word : word; }
static uint64_t distance_plus(Words words) { return magnitude(words.in[0] - words.in[1]) + words.in[2]; }
static uint64_t funnel_left(Words words) { return joined(words) << (words.in[2] & 31) >> 32; }
static uint64_t funnel_right(Words words) { return joined(words) >> (words.in[2] & 31); }
static uint64_t average(Words words) { return (uint64_t)((int64_t)(words.in[0] + words.in[1]) >> 1); }
static uint64_t average_up(Words words) { return (uint64_t)((int64_t)(words.in[0] + words.in[1] + 1) >> 1); }
static uint64_t distance(Words words) { return words.in[0] - words.in[1]; }
// clang-format on

struct Intrinsic {
  const char *pattern; // Of the name, without its namespace and prefix.
  unsigned operand_count;
  double (*of_one)(double);
  double (*of_two)(double, double);
  uint64_t (*of_words)(Words);
};

#define ROUNDING "_r[nzud]"
static const Intrinsic intrinsics[] = {
    {"@(+|[fd]add" ROUNDING ")", 2, .of_two = sum},
    {"@(-|[fd]sub" ROUNDING ")", 2, .of_two = difference},
    {"@(\\*|[fd]mul" ROUNDING ")", 2, .of_two = product},
    {"@(/|[fd]div" ROUNDING "|?(fast_)fdivide?(f))", 2, .of_two = quotient},
    {"distance", 2, .of_words = distance},
    {"@(floor?(f)|@(float|double)2@(int|uint|ll|ull)_rd)", 1, .of_one = floor},
    {"@(ceil?(f)|@(float|double)2@(int|uint|ll|ull)_ru)", 1, .of_one = ceil},
    {"@(trunc?(f)|@(float|double)2@(int|uint|ll|ull)_rz)", 1, .of_one = trunc},
    {"@(*(l)rint?(f)|nearbyint?(f)|@(float|double)2@(int|uint|ll|ull)_rn)", 1, .of_one = rint},
    {"*(l)round?(f)", 1, .of_one = round},
    {"@(int|uint|ll|ull|double)2@(float|double)" ROUNDING, 1, .of_one = same},
    {"@(fabs?(f)|*(l)abs)", 1, .of_one = fabs},
    {"@(sqrt?(f)|[fd]sqrt" ROUNDING ")", 1, .of_one = sqrt},
    {"rsqrt?(f)", 1, .of_one = reciprocal_root},
    {"[fd]rcp" ROUNDING, 1, .of_one = reciprocal},
    {"cbrt?(f)", 1, .of_one = cbrt},
    {"?(fast_)exp?(f)", 1, .of_one = exp},
    {"exp2?(f)", 1, .of_one = exp2},
    {"?(fast_)log?(f)", 1, .of_one = log},
    {"?(fast_)log2?(f)", 1, .of_one = log2},
    {"?(fast_)log10?(f)", 1, .of_one = log10},
    {"?(fast_)sin?(f)", 1, .of_one = sin},
    {"?(fast_)cos?(f)", 1, .of_one = cos},
    {"?(fast_)pow?(i)?(f)", 2, .of_two = pow},
    {"fmod?(f)", 2, .of_two = fmod},
    {"fmin?(f)", 2, .of_two = fmin},
    {"fmax?(f)", 2, .of_two = fmax},
    {"@(ldexp|scalbn)?(f)", 2, .of_two = scaled},
    {"@(brev?(ll)|bitreverse[36][24])", 1, .of_words = reversed_bits},
    {"?(u)mul?(64)hi", 2, .of_words = high_product},
    {"byte_perm", 3, .of_words = permuted_bytes},
    {"bfe", 3, .of_words = extracted_field},
    {"bfi", 4, .of_words = inserted_field},
    {"lop3", 4, .of_words = looked_up_logic},
    {"?(u)sad", 3, .of_words = distance_plus},
    {"funnelshift_l", 3, .of_words = funnel_left},
    {"funnelshift_r", 3, .of_words = funnel_right},
    {"?(u)hadd", 2, .of_words = average},
    {"?(u)rhadd", 2, .of_words = average_up},
};

const Intrinsic *intrinsic_of(const Value *call) {
  static const char *const prefixes[] = {"__nv_", "__builtin_", "__"};
  const char *name = strrchr(call->name, ':') ? strrchr(call->name, ':') + 1 : call->name;
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    name = after_prefix(name, prefixes[i]) ? after_prefix(name, prefixes[i]) : name;
  for (const Intrinsic *row = intrinsics; row < intrinsics + COUNT_OF(intrinsics); row++)
    if (row->operand_count == call->operand_count && !fnmatch(row->pattern, name, FNM_EXTMATCH))
      return row;
  return NULL;
}

bool apply_intrinsic(const Intrinsic *intrinsic, const Value *call, const Cell *operands,
                     Cell *result) {
  Words words = {.type = call->type};
  uint32_t taint = 0;
  bool has_real = false;
  for (unsigned i = 0; i < call->operand_count; i++) {
    words.in[i] = (uint64_t)operands[i].number;
    taint |= operands[i].taint;
    has_real |= is_real(operands[i]);
  }
  if (!intrinsic->of_words) {
    double first = real_of(operands[0]);
    *result = real_cell(call->type,
                        intrinsic->of_one ? intrinsic->of_one(first)
                                          : intrinsic->of_two(first, real_of(operands[1])),
                        taint);
    return true;
  }
  uint64_t word = intrinsic->of_words(words);
  *result = (Cell){fit_to_type(call->type, word), 0, taint};
  // Two pointers that lie far apart are guesses of their own, and a guessed magic number divides
  // nothing.
  return intrinsic->of_words == distance ? magnitude(word) <= OFFSET_MASK
                                         : !has_real && !(taint & GUESSED);
}
