// What the parts that put the log's probes into a function share.
#ifndef CUDALINT_REWRITE_EMITTER_H
#define CUDALINT_REWRITE_EMITTER_H

#include "verifier/gpu/rewrite/logger.h"
#include "verifier/gpu/rewrite/logging.h"

#define COUNTS "%%cr_blocks, %%cr_warps"

typedef struct {
  PtxEdits edits;
  const Watchlist *list;
  LogPlacement placement;
  size_t at; // Where code goes.
  unsigned labels;

  const PtxStatement *statements;
  const Watching *watchings;
  bool puts_off_events, follows_paths;
  const Operation *fence; // The kind that is put off; may be NULL.
  Indices run;
  Registers held; // What the run's probes will read.
} Logging;

#define EMIT(logging, ...) insert_text(&(logging)->edits, (logging)->at, __VA_ARGS__)

// logging.c
// Sets %cr_p to whether the instruction will run.
void emit_guard(Logging *logging, const PtxInstruction *instruction);
// Sets %cr_address.
void emit_base(Logging *logging, const PtxOperand *base);
void emit_pending(Logging *logging);
// Jumps to the label that it returns, unless %cr_p holds.
unsigned skip_unless(Logging *logging);
void end_skip(Logging *logging, unsigned label);

// operands.c
void log_operands(Logging *logging, const PtxStatement *statement, uint32_t probe);

#endif
