#ifndef CUDALINT_SERVER_H
#define CUDALINT_SERVER_H

#include "common/options.h"

// Speaks the Language Server Protocol on stdin and stdout. Returns the exit status.
int serve_editor(const Options *options);

#endif
