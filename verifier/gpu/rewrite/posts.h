// Threads that are stuck in barriers alone run no probe. So in a kernel that has a barrier with a
// count, the warps of a few blocks post on the board where they are about to wait.
#ifndef CUDALINT_REWRITE_POSTS_H
#define CUDALINT_REWRITE_POSTS_H

#include "verifier/gpu/rewrite/probes.h"

// A WarpPost names a barrier by its module and its statement, among all of that module.
enum { POSTED_MODULE_SHIFT = 24 };

void add_posts(PtxEdits *edits, const WatchPlan *plan, const PtxFunction *kernel,
               Placement placement);
// NULL if the module has no such statement.
const PtxStatement *posted_statement(const WatchPlan *plan, uint32_t barrier,
                                     const PtxFunction **kernel);

#endif
