// Puts calls of the logger into a function, and keeps them off its fast path.
//
// The sampled accesses of a straight run of code share one branch, so that the compiler can still
// schedule and merge them. A strong read is not logged when it is made, but just before whatever
// the thread logs next: so all the failed polls of a wait come to one event. A fence is put
// off likewise, and shares that read's record, since it would wait for a record to cross the bus.
#include "verifier/gpu/rewrite/logging.h"

#include "verifier/gpu/rewrite/emitter.h"
#include "verifier/gpu/rewrite/probes.h"
#include "verifier/judge/arrivals.h"
#include "verifier/watch/operations.h"
#include "verifier/watch/protocol.h"
#include "verifier/watch/symptoms.h"
#include "verifier/watch/waits.h"

#include <inttypes.h>
#include <string.h>

enum {
  LONGEST_RUN = 128,
  MOST_REGISTERS_HELD = 8,
  REGISTERS_OF_ANY_BLOCK = 64,
  PATH_FACTOR = 65543
};
// Past this, a block would test each address to find one line in 256.
enum { LEAST_SHARED_HASH = 1 << 19 };
// The logarithm of how much larger a share of its addresses a favoured access has watched.
enum { FAVOUR_BITS = 10 };

static const Probe *probe_numbered(const Logging *logging, uint32_t number) {
  return logging->list->probes->items[number];
}

unsigned switch_of(const Report *report, const Finding *finding) {
  size_t index = (size_t)(finding - report->findings.items);
  return index < SWITCH_OF_ALL ? (unsigned)index : SWITCH_OF_ALL;
}

void emit_guard(Logging *logging, const PtxInstruction *instruction) {
  const PtxOperand *guard = instruction->guard;
  if (guard)
    EMIT(logging, "%s.pred %%cr_p, %s;\n", guard->negated ? "not" : "mov", guard->text);
  else
    EMIT(logging, "setp.eq.u32 %%cr_p, 0, 0;\n");
}

void emit_base(Logging *logging, const PtxOperand *base) {
  unsigned bits =
      base->symbol && base->symbol->kind == PTX_SYMBOL_REGISTER ? base->symbol->bits : 64;
  if (bits < 64)
    EMIT(logging, "cvt.u64.u%u %%cr_address, %s;\n", bits, base->text);
  else
    EMIT(logging, "mov.b64 %%cr_address, %s;\n",
         base->kind == PTX_OPERAND_NUMBER ? "0" : base->text);
  if (base->value)
    EMIT(logging, "add.s64 %%cr_address, %%cr_address, %" PRId64 ";\n", base->value);
}

static void emit_address(Logging *logging, const PtxInstruction *access) {
  emit_base(logging, ptx_address(access)->parts.items);
  if (space_accessed(access) == PTX_SPACE_SHARED)
    EMIT(logging, "or.b64 %%cr_address, %%cr_address, 0x%" PRIx64 ";\n", SHARED_ADDRESS);
}

// Of the address's line of 32 bytes. In shared memory the block decides the top bits, so that most
// blocks of a large grid need not look at the address at all.
static void emit_hash(Logging *logging, uint32_t probe, const PtxInstruction *access) {
  emit_address(logging, access);
  EMIT(logging, "cvt.u32.u64 %%cr_hash, %%cr_address;\nor.b32 %%cr_hash, %%cr_hash, "
                "31;\nmul.lo.u32 %%cr_hash, %%cr_hash, " HASH_FACTOR ";\n");
  if (space_accessed(access) == PTX_SPACE_SHARED)
    EMIT(logging, "shr.u32 %%cr_hash, %%cr_hash, 5;\nor.b32 %%cr_hash, %%cr_hash, %%cr_block;\n");
  if (probe_numbered(logging, probe)->is_favoured)
    EMIT(logging, "shr.u32 %%cr_hash, %%cr_hash, %d;\n", FAVOUR_BITS);
}

static void mix_in(Logging *logging, const char *word) {
  EMIT(logging,
       "xor.b32 %%cr_value, %%cr_value, %s;\nmul.lo.u32 %%cr_value, %%cr_value, " HASH_FACTOR ";\n",
       word);
}

// A register may be wider than what is stored from it.
static void emit_part_of_value(Logging *logging, const PtxOperand *part, unsigned bits) {
  unsigned held =
      part->symbol && part->symbol->kind == PTX_SYMBOL_REGISTER && part->symbol->length == 1
          ? part->symbol->bits
          : 0;
  if (part->kind == PTX_OPERAND_NUMBER)
    EMIT(logging, "mov.b32 %%cr_low, %u;\nmov.b32 %%cr_high, %u;\n", (uint32_t)part->value,
         (uint32_t)((uint64_t)part->value >> 32));
  else if (held == 64)
    EMIT(logging, "mov.b64 {%%cr_low, %%cr_high}, %s;\n", part->text);
  else if (held == 32)
    EMIT(logging, "mov.b32 %%cr_low, %s;\n", part->text);
  else if (held == 16)
    EMIT(logging, "mov.b32 %%cr_low, {%s, %s};\n", part->text, part->text);
  else if (held == 8)
    EMIT(logging, "cvt.u32.u8 %%cr_low, %s;\n", part->text);
  else
    return;
  if (bits < 32)
    EMIT(logging, "and.b32 %%cr_low, %%cr_low, %u;\n", (1U << bits) - 1);
  mix_in(logging, "%cr_low");
  if (bits == 64)
    mix_in(logging, "%cr_high");
}

static const PtxOperand *value_stored(const PtxInstruction *instruction) {
  return instruction->class == PTX_STORE && instruction->operands.count > 1
             ? &instruction->operands.items[1]
             : NULL;
}

static void emit_value(Logging *logging, const PtxInstruction *instruction) {
  const PtxOperand *value = value_stored(instruction);
  const PtxOperand *count = barrier_count(instruction);
  EMIT(logging, "shl.b32 %%cr_value, %s, 16;\n", count && count->text ? count->text : "0");
  if (!value)
    return;
  emit_part_of_value(logging, value, instruction->bits);
  EACH (part, value->parts)
    emit_part_of_value(logging, part, instruction->bits);
}

void emit_pending(Logging *logging) {
  if (!logging->puts_off_events)
    return;
  EMIT(logging, "setp.eq.u32 %%cr_q, %%cr_pending, 0;\n@%%cr_q mov.u32 %%cr_pending, %%cr_fence;\n"
                "@%%cr_q mov.u32 %%cr_fence, 0;\nshl.b32 %%cr_fence, %%cr_fence, 16;\n"
                "setp.ne.u32 %%cr_q, %%cr_pending, 0;\n@%%cr_q call " LOG_FUNCTION
                ", (%%cr_polled, %%cr_pending, %%cr_fence, " COUNTS ");\n"
                "mov.u32 %%cr_pending, 0;\nmov.u32 %%cr_fence, 0;\n");
}

static void emit_log(Logging *logging, uint32_t probe, const PtxInstruction *instruction) {
  emit_pending(logging);
  emit_value(logging, instruction);
  EMIT(logging, "call " LOG_FUNCTION ", (%%cr_address, %u, %%cr_value, " COUNTS ");\n", probe);
}

unsigned skip_unless(Logging *logging) {
  EMIT(logging, "@!%%cr_p bra $cr_skip%u;\n", ++logging->labels);
  return logging->labels;
}

void end_skip(Logging *logging, unsigned label) {
  EMIT(logging, "$cr_skip%u:\n", label);
}

static void emit_sample_call(Logging *logging, uint32_t number, const PtxInstruction *instruction) {
  const Probe *probe = probe_numbered(logging, number);
  unsigned label = skip_unless(logging);
  emit_pending(logging);
  emit_value(logging, instruction);
  EMIT(logging,
       "call (%%cr_limit), " SAMPLE_FUNCTION
       ", (%%cr_address, %u, %%cr_value, %%cr_hash, %u, " COUNTS ");\n",
       number,
       probe->findings.count == 1 ? switch_of(probe->plan->report, probe->findings.items[0])
                                  : SWITCH_OF_ALL);
  end_skip(logging, label);
}

static void emit_hash_test(Logging *logging, const PtxInstruction *access) {
  emit_guard(logging, access);
  EMIT(logging, "setp.lt.and.u32 %%cr_p, %%cr_hash, %%cr_limit, %%cr_p;\n");
}

static void emit_sample_test(Logging *logging, uint32_t probe, const PtxInstruction *access) {
  emit_hash(logging, probe, access);
  emit_hash_test(logging, access);
}

static bool is_in_shared(const Logging *logging, size_t index) {
  return space_accessed(&logging->statements[index].instruction) == PTX_SPACE_SHARED;
}

// %cr_last names the thread's latest run since a barrier, and %cr_unseen loses a bit for each path
// that it asks about.
static void emit_path_test(Logging *logging, uint32_t probe) {
  EMIT(logging,
       "mad.lo.u32 %%cr_path, %%cr_last, %d, %u;\nmov.u32 %%cr_last, %u;\n"
       "shf.l.wrap.b32 %%cr_bit, 0, 1, %%cr_path;\nand.b32 %%cr_bit, %%cr_bit, %%cr_unseen;\n"
       "or.b32 %%cr_low, %%cr_bit, %%cr_left;\nsetp.ne.or.u32 %%cr_p, %%cr_low, 0, %%cr_p;\n",
       PATH_FACTOR, probe, probe);
}

static void emit_path_call(Logging *logging) {
  EMIT(logging, "xor.b32 %%cr_unseen, %%cr_unseen, %%cr_bit;\nsetp.ne.u32 %%cr_q, %%cr_bit, 0;\n"
                "@%%cr_q call (%%cr_left), " PATH_FUNCTION ", (%%cr_path, %%cr_left);\n");
}

// It goes before the run's last access, where the operands of all are still in their registers.
static void end_run(Logging *logging) {
  if (!logging->run.count)
    return;
  logging->at = logging->statements[LAST(logging->run)].begin;
  EMIT(logging, "setp.ne.u32 %%cr_p, 0, 0;\n");
  uint32_t shared_probe = 0;
  EACH (index, logging->run) {
    if (is_in_shared(logging, *index)) {
      shared_probe = logging->watchings[*index].before;
      continue;
    }
    emit_hash(logging, logging->watchings[*index].before, &logging->statements[*index].instruction);
    EMIT(logging, "setp.lt.or.u32 %%cr_p, %%cr_hash, %%cr_limit, %%cr_p;\n");
  }
  bool follows_path = shared_probe && logging->follows_paths;
  if (shared_probe)
    EMIT(logging, "setp.lt.or.u32 %%cr_p, %%cr_block, %%cr_limit, %%cr_p;\n");
  if (follows_path)
    emit_path_test(logging, shared_probe);
  unsigned label = skip_unless(logging);
  if (follows_path)
    emit_path_call(logging);
  EACH (index, logging->run) {
    const PtxInstruction *access = &logging->statements[*index].instruction;
    emit_hash(logging, logging->watchings[*index].before, access);
    if (follows_path && is_in_shared(logging, *index))
      EMIT(logging, "setp.ne.u32 %%cr_q, %%cr_left, 0;\n@%%cr_q mov.u32 %%cr_hash, 0;\n"
                    "@%%cr_q sub.u32 %%cr_left, %%cr_left, 1;\n");
    emit_hash_test(logging, access);
    emit_sample_call(logging, logging->watchings[*index].before, access);
  }
  end_skip(logging, label);
  logging->run.count = logging->held.count = 0;
}

static bool holds(const Logging *logging, const PtxOperand *operand) {
  EACH (symbol, logging->held)
    if (*symbol == operand->symbol)
      return true;
  EACH (part, operand->parts)
    if (holds(logging, part))
      return true;
  return false;
}

static void hold(Logging *logging, const PtxOperand *operand) {
  if (!operand)
    return;
  if (is_register(operand) && !holds(logging, operand))
    PUSH(logging->edits.arena, logging->held, operand->symbol);
  EACH (part, operand->parts)
    hold(logging, part);
}

static void add_to_run(Logging *logging, size_t index) {
  const PtxStatement *statement = &logging->statements[index];
  bool is_over = logging->run.count == LONGEST_RUN || logging->held.count >= MOST_REGISTERS_HELD;
  EACH (symbol, logging->held)
    is_over |= !is_visible_at(*symbol, statement->begin);
  if (is_over)
    end_run(logging);
  PUSH(logging->edits.arena, logging->run, index);
  hold(logging, statement->instruction.guard);
  hold(logging, ptx_address(&statement->instruction));
  hold(logging, value_stored(&statement->instruction));
}

static void sample_strong_access(Logging *logging, const PtxStatement *statement,
                                 Watching watching) {
  emit_sample_test(logging, watching.before ? watching.before : watching.after,
                   &statement->instruction);
  if (watching.before)
    emit_sample_call(logging, watching.before, &statement->instruction);
  logging->at = statement->end;
  EMIT(logging, "\n");
  if (watching.after)
    emit_sample_call(logging, watching.after, &statement->instruction);
}

static void log_access(Logging *logging, const PtxInstruction *access, Watching watching) {
  emit_address(logging, access);
  emit_guard(logging, access);
  if (watching.after)
    EMIT(logging,
         "setp.ne.u32 %%cr_q, %%cr_pending, %u;\nsetp.ne.or.u64 %%cr_q, %%cr_polled, %%cr_address, "
         "%%cr_q;\nsetp.ne.or.u32 %%cr_q, %%cr_fence, 0, %%cr_q;\nand.pred %%cr_p, %%cr_p, "
         "%%cr_q;\n",
         watching.after);
  unsigned label = skip_unless(logging);
  if (watching.before && !(watching.after && probe_numbered(logging, watching.after)->takes_lock))
    emit_log(logging, watching.before, access);
  else
    emit_pending(logging);
  if (watching.after) {
    EMIT(logging, "mov.u32 %%cr_pending, %u;\nmov.b64 %%cr_polled, %%cr_address;\n",
         watching.after);
    const Probe *probe = probe_numbered(logging, watching.after);
    bool is_held_back = false;
    EACH (finding, probe->findings)
      is_held_back |= logging->placement.delays && probe->operation.roles & ROLE_ACQUIRE &&
                      !(*finding)->is_latent;
    if (is_held_back)
      EMIT(logging, "call " DELAY_FUNCTION ";\n");
  }
  end_skip(logging, label);
}

static void log_matrix(Logging *logging, const PtxInstruction *access, uint32_t probe) {
  emit_pending(logging);
  EMIT(logging, "add.u32 %%cr_warps, %%cr_warps, 1;\n");
  emit_sample_test(logging, probe, access);
  EMIT(logging, "mov.u32 %%cr_low, %%laneid;\nsetp.lt.and.u32 %%cr_p, %%cr_low, %u, %%cr_p;\n",
       rows_named(access));
  emit_sample_call(logging, probe, access);
  EMIT(logging, "add.u32 %%cr_warps, %%cr_warps, 1;\n");
}

// Two like fences with no event between come to one. So a function puts off one kind.
static bool is_put_off(Logging *logging, Watching watching) {
  const Probe *probe = watching.after ? probe_numbered(logging, watching.after) : NULL;
  if (!probe || probe->operation.action != ACTION_FENCE || probe->findings.count ||
      watching.after > UINT16_MAX)
    return false;
  logging->fence = logging->fence ? logging->fence : &probe->operation;
  return logging->fence->order == probe->operation.order &&
         logging->fence->scope == probe->operation.scope;
}

static void put_off_fence(Logging *logging, const PtxInstruction *fence, uint32_t probe) {
  emit_guard(logging, fence);
  EMIT(logging, "@%%cr_p mov.u32 %%cr_fence, %u;\n", probe);
}

// A fence, a barrier, an exit, or an instruction that is not modelled.
static void log_around(Logging *logging, const PtxStatement *statement, Watching watching) {
  const PtxInstruction *instruction = &statement->instruction;
  bool is_barrier = instruction->class == PTX_BARRIER || is_warp_barrier(instruction);
  const PtxOperand *name = is_barrier ? barrier_name(instruction) : NULL;
  emit_guard(logging, instruction);
  // The mark keeps the logger from taking the name for a generic address.
  EMIT(logging, "mov.b32 %%cr_low, %s%s;\nmov.b64 %%cr_address, {%%cr_low, 0x80000000};\n",
       name && name->negated ? "-" : "", name && name->text ? name->text : "0");
  const uint32_t probes[] = {watching.before, watching.after};
  for (size_t side = 0; side < COUNT_OF(probes); side++) {
    if (side) {
      logging->at = statement->end;
      EMIT(logging, "\n");
    }
    if (!probes[side])
      continue;
    unsigned label = skip_unless(logging);
    emit_log(logging, probes[side], instruction);
    end_skip(logging, label);
  }
}

static void emit_word(Logging *logging, const char *into, const PtxOperand *operand) {
  if (operand->kind == PTX_OPERAND_NUMBER)
    EMIT(logging, "mov.b32 %s, %u;\n", into, (uint32_t)operand->value);
  else
    EMIT(logging, "mov.b32 %s, %s;\n", into, operand->text ? operand->text : "0");
}

static void log_arrival(Logging *logging, const PtxInstruction *meeting, uint32_t probe) {
  EMIT(logging, "mov.b32 %%cr_high, 0x80000000;\n");
  if (ptx_is_shuffle(meeting)) {
    emit_word(logging, "%cr_low", &meeting->operands.items[2]);
    EMIT(logging, "bfi.b32 %%cr_high, %%cr_low, %%cr_high, 0, 5;\n");
    emit_word(logging, "%cr_low", &meeting->operands.items[3]);
    EMIT(logging, "bfi.b32 %%cr_high, %%cr_low, %%cr_high, %d, 13;\n",
         ARRIVAL_CLAMP_SHIFT - ARRIVAL_LANE_SHIFT);
  }
  emit_word(logging, "%cr_low",
            meeting->class == PTX_COLLECTIVE ? &LAST(meeting->operands) : barrier_name(meeting));
  EMIT(logging, "mov.b64 %%cr_address, {%%cr_low, %%cr_high};\n");
  emit_guard(logging, meeting);
  unsigned label = skip_unless(logging);
  emit_log(logging, probe, meeting);
  end_skip(logging, label);
}

static void count_barrier(Logging *logging, const PtxInstruction *barrier, bool is_of_warp) {
  const char *count = is_of_warp ? "%cr_warps" : "%cr_blocks";
  emit_pending(logging);
  emit_guard(logging, barrier);
  EMIT(logging, "@%%cr_p add.u32 %s, %s, 1;\n@%%cr_p mov.u32 %%cr_last, %d;\n", count, count,
       is_of_warp);
}

// No branch or call may come between a call and the stores of its arguments.
static size_t start_of(const Logging *logging, size_t index) {
  const PtxStatement *statements = logging->statements;
  bool is_call = statements[index].instruction.class == PTX_CALL;
  while (is_call && index && statements[index - 1].instruction.class == PTX_STORE &&
         statements[index - 1].instruction.space == PTX_SPACE_PARAM)
    index--;
  return statements[index].begin;
}

static bool joins_run(const Logging *logging, Watching watching) {
  return watching.treatment == LOG_SAMPLE && watching.before &&
         probe_numbered(logging, watching.before)->operation.order == PTX_ORDER_WEAK;
}

static void probe_statement(Logging *logging, size_t index) {
  const PtxStatement *statement = &logging->statements[index];
  const PtxInstruction *instruction = &statement->instruction;
  Watching watching = logging->watchings[index];
  if (joins_run(logging, watching))
    add_to_run(logging, index);
  if (statement->kind != PTX_STATEMENT_INSTRUCTION || instruction->class == PTX_BRANCH ||
      watching.roll || watching.gated || (watching.treatment && !joins_run(logging, watching)) ||
      (instruction->has_result && holds(logging, instruction->operands.items)))
    end_run(logging);
  logging->at = start_of(logging, index);
  for (size_t i = 0; watching.gated && i < watching.gated->count; i++) {
    const GatedRead *read = &watching.gated->items[i];
    emit_sample_test(logging, read->probe, &read->load);
    emit_sample_call(logging, read->probe, &read->load);
  }
  if (watching.roll)
    log_arrival(logging, instruction, watching.roll);
  if (watching.treatment == LOG_SAMPLE && !joins_run(logging, watching))
    sample_strong_access(logging, statement, watching);
  else if (watching.treatment == LOG_ALWAYS && is_shareable_access(instruction))
    log_access(logging, instruction, watching);
  else if (is_put_off(logging, watching))
    put_off_fence(logging, instruction, watching.after);
  else if (watching.treatment == LOG_ALWAYS)
    log_around(logging, statement, watching);
  else if (watching.treatment == LOG_OPERANDS)
    log_operands(logging, statement, watching.before);
  else if (watching.treatment == LOG_MATRIX)
    log_matrix(logging, instruction, watching.before);
  else if (watching.treatment == LOG_PENDING)
    emit_pending(logging);
  else if (watching.treatment >= COUNT_BLOCK_BARRIER)
    count_barrier(logging, instruction, watching.treatment == COUNT_WARP_BARRIER);
}

static void emit_prologue(Logging *logging, const PtxFunction *function) {
  bool samples = false;
  logging->puts_off_events = false;
  logging->fence = NULL;
  // A callee would forget at each call which paths it had asked about.
  logging->follows_paths = function->is_kernel;
  for (size_t i = 0; i < function->statements.count; i++) {
    Watching watching = logging->watchings[i];
    samples |= watching.treatment == LOG_SAMPLE || watching.treatment == LOG_OPERANDS ||
               watching.treatment == LOG_MATRIX || watching.gated;
    logging->puts_off_events |=
        is_put_off(logging, watching) || (watching.treatment == LOG_ALWAYS && watching.after &&
                                          is_shareable_access(&logging->statements[i].instruction));
  }
  logging->at = function->body_begin;
  EMIT(logging,
       "\n.reg .pred %%cr_p, %%cr_q;\n.reg .b64 %%cr_address, %%cr_polled;\n"
       ".reg .b32 %%cr_limit, %%cr_block, %%cr_hash, %%cr_value, %%cr_low, %%cr_high, "
       "%%cr_pending, %%cr_fence, %%cr_path, %%cr_last, %%cr_bit, %%cr_unseen, %%cr_left, " COUNTS
       ";\n"
       "mov.u32 %%cr_last, 0;\nmov.u32 %%cr_left, 0;\nmov.u32 %%cr_unseen, 0xffffffff;\n"
       "mov.u32 %%cr_pending, 0;\nmov.u32 %%cr_fence, 0;\nmov.u64 %%cr_polled, 0;\nmov.u32 "
       "%%cr_blocks, "
       "0;\nmov.u32 %%cr_warps, 0;\nmov.u32 %%cr_block, 0;\n");
  if (!samples)
    return;
  const char *index =
      logging->list->plan->ptx.target >= FIRST_TARGET_WITH_CLUSTERS ? "clusterid" : "ctaid";
  for (const char *axis = "zyx"; *axis; axis++)
    EMIT(logging,
         "mov.u32 %%cr_low, %%%s.%c;\nadd.u32 %%cr_block, %%cr_block, %%cr_low;\nmul.lo.u32 "
         "%%cr_block, %%cr_block, " HASH_FACTOR ";\n",
         index, *axis);
  EMIT(logging,
       "and.b32 %%cr_block, %%cr_block, 0xf8000000;\nor.b32 %%cr_block, %%cr_block, %d;\ncall "
       "(%%cr_limit), " LIMIT_FUNCTION ", ();\n",
       LEAST_SHARED_HASH);
}

// Blocks that wait for each other may count on all being resident, and so on the registers as
// built.
static unsigned fewest_registers(const WatchPlan *plan, const PlannedKernel *kernel) {
  EACH (function, kernel->reachable)
    EACH (loop, plan->functions[*function].flow.loops)
      if (!(*loop)->waiting.advances)
        return 0;
  return REGISTERS_OF_ANY_BLOCK;
}

const char *add_logging(Arena *arena, const Watchlist *list, LogPlacement placement) {
  const WatchPlan *plan = list->plan;
  Logging logging = {.edits = {.arena = arena}, .list = list, .placement = placement};
  declare_module_number(&logging.edits, plan, placement.module);
  add_logger(&logging.edits, plan->ptx.header_end, plan->ptx.target, placement.log);
  EACH (kernel, plan->kernels)
    if (kernel->has_probes)
      cap_registers(&logging.edits, plan, kernel, fewest_registers(plan, kernel));
  for (size_t i = 0; i < plan->ptx.functions.count; i++) {
    const PtxFunction *function = &plan->ptx.functions.items[i];
    logging.statements = function->statements.items;
    logging.watchings = list->statements[i];
    if (!logging.watchings)
      continue;
    emit_prologue(&logging, function);
    for (size_t statement = 0; statement < function->statements.count; statement++)
      probe_statement(&logging, statement);
    end_run(&logging);
  }
  return apply_edits(&logging.edits, plan->ptx.text, plan->ptx.size);
}
