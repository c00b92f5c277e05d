// The analysis is a library that we open when a file needs it: loading libclang takes longer than
// a whole run that the cache answers.
#ifndef CUDALINT_LINT_MODULE_H
#define CUDALINT_LINT_MODULE_H

#define ANALYSIS_MODULE "libcudalint-analysis.so"
#define ANALYSIS_ENTRY "lint_source"

#endif
