// Works out how much of a kernel the facts, the trial and the rules have examined.
#ifndef CUDALINT_ANALYZER_COVERAGE_H
#define CUDALINT_ANALYZER_COVERAGE_H

#include "analyzer/proposals.h"

// Completes `subject->coverage`.
void measure_coverage(Subject *subject, const Review *review);

#endif
