// Turns what a rule wants edited into changes of the text.
#ifndef CUDALINT_PARSE_EDITS_H
#define CUDALINT_PARSE_EDITS_H

#include "analyzer/ir/intents.h"

// None unless all can be made safely. The places' unit must still be open.
Edits edits_for(EditIntents intents);

#endif
