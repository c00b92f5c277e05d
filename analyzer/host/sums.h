// A byte count as a constant and multiples of symbols, so that chunks of a buffer can be compared
// where its size is not known.
#ifndef CUDALINT_HOST_SUMS_H
#define CUDALINT_HOST_SUMS_H

#include "analyzer/ir/ir.h"

enum { MOST_TERMS = 8 };

typedef struct {
  int64_t constant;
  struct {
    const Value *symbol;
    int64_t factor;
  } terms[MOST_TERMS];
  unsigned count;
  bool is_lost; // It has too many terms, or one that overflows.
} Sum;

void add_multiple(Sum *sum, const Value *value, int64_t factor);
Sum difference(Sum left, const Sum *right);
// Whether it is at least `least`, with every symbol a positive number.
bool is_at_least(const Sum *sum, int64_t least);

static inline bool is_zero(const Sum *sum) {
  return !sum->is_lost && !sum->count && !sum->constant;
}

#endif
