#include "analyzer/host/sums.h"

static void add_term(Sum *sum, const Value *symbol, int64_t factor) {
  unsigned at = 0;
  while (at < sum->count && sum->terms[at].symbol != symbol)
    at++;
  if (at == MOST_TERMS) {
    sum->is_lost = true;
    return;
  }
  if (at == sum->count) {
    sum->terms[sum->count].symbol = symbol;
    sum->terms[sum->count++].factor = 0;
  }
  sum->is_lost |= __builtin_add_overflow(sum->terms[at].factor, factor, &sum->terms[at].factor);
  if (!sum->terms[at].factor)
    sum->terms[at] = sum->terms[--sum->count];
}

// A sum that is built by doubling has far more paths than values, so the visits are counted.
static void add_within(Sum *sum, const Value *value, int64_t factor, unsigned *visits_left) {
  const Value *last = value->operand_count ? value->operands[value->operand_count - 1] : NULL;
  int64_t scaled = 0;
  if (!*visits_left || factor == INT64_MIN) {
    sum->is_lost = true;
    return;
  }
  --*visits_left;
  if (is_constant(value)) {
    sum->is_lost |= __builtin_mul_overflow(value->number, factor, &scaled) ||
                    __builtin_add_overflow(sum->constant, scaled, &sum->constant);
  } else if (last && value->op == OP_CAST) {
    add_within(sum, last, factor, visits_left);
  } else if (last && (value->op == OP_ADD || value->op == OP_SUB)) {
    add_within(sum, value->operands[0], factor, visits_left);
    add_within(sum, last, value->op == OP_ADD ? factor : -factor, visits_left);
  } else if (last && value->op == OP_MUL && is_constant(last)) {
    sum->is_lost |= __builtin_mul_overflow(last->number, factor, &scaled);
    add_within(sum, value->operands[0], scaled, visits_left);
  } else {
    add_term(sum, value, factor);
  }
}

void add_multiple(Sum *sum, const Value *value, int64_t factor) {
  enum { MOST_VISITS = 400 };
  add_within(sum, value, factor, &(unsigned){MOST_VISITS});
}

Sum difference(Sum left, const Sum *right) {
  left.is_lost |=
      right->is_lost | __builtin_sub_overflow(left.constant, right->constant, &left.constant);
  for (unsigned i = 0; i < right->count; i++)
    add_term(&left, right->terms[i].symbol, (int64_t)-(uint64_t)right->terms[i].factor);
  return left;
}

bool is_at_least(const Sum *sum, int64_t least) {
  int64_t smallest = sum->constant;
  for (unsigned i = 0; i < sum->count; i++)
    if (sum->terms[i].factor < 0 ||
        __builtin_add_overflow(smallest, sum->terms[i].factor, &smallest))
      return false;
  return !sum->is_lost && smallest >= least;
}
