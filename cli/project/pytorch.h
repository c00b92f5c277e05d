// Gives a PyTorch extension the headers and flags that its setup.py would.
#ifndef CUDALINT_PROJECT_PYTORCH_H
#define CUDALINT_PROJECT_PYTORCH_H

#include "analyzer/parse/parse.h"

// `python` is NULL for the active one, and `answers` keeps the flags of each. `names` are the
// headers that the file lacks. Returns NULL, or what is wrong.
const char *provide_pytorch(Map *answers, const char *python, Strings names,
                            Compilation *compilation);

#endif
