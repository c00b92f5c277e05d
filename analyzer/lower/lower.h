// From libclang's tree to the IR.
#ifndef CUDALINT_LOWER_LOWER_H
#define CUDALINT_LOWER_LOWER_H

#include "analyzer/ir/ir.h"

// Fills the body of a function that has one, unless that is done. Its unit must still be open.
void lower_function(Function *function);

#endif
