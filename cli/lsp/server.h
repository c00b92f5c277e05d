#ifndef CUDALINT_LSP_SERVER_H
#define CUDALINT_LSP_SERVER_H

#include "cli/options.h"

// Speaks the Language Server Protocol on stdin and stdout. Returns the exit status.
int serve_editor(const Options *options);

#endif
