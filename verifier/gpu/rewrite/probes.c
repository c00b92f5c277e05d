// A thread that runs for long must start blocks, make calls or go round a loop. All three get a
// probe, which either sets the module's activity word or shows that the thread is only waiting.
//
// Each loop adds its cost to a work counter, and checks in when that is full. A loop that computes
// then just sets the word. A loop that can wait hashes its state (waits.c), and sets the word if
// that has changed since its last check-in. If not, the thread is a waiter: about once a
// millisecond one waiter of each loop carries the word to the board and fetches the runner's
// command.
//
// There is one work counter for each depth of waiting loops, and each turn of such a loop empties
// the next one down. So a short back-off inside a wait is not progress, and a long job is.
//
// No probe holds a fence or an acquire, which would refresh the cache line that a plain poll reads.
#include "verifier/gpu/rewrite/probes.h"

#include "verifier/gpu/rewrite/lockstep.h"
#include "verifier/gpu/rewrite/posts.h"
#include "verifier/watch/waits.h"

#include <inttypes.h>
#include <string.h>

// Work is counted in instructions, with the slow ones weighted.
enum {
  CHECK_IN_WORK = 1 << 12,
  COMPUTING_WORK = 1 << 14,
  BACK_OFF_WORK = 1 << 17,
  ACCESS_WORK = 16,
  ATOMIC_WORK = 64,
  CALL_WORK = 256,
  LONGEST_SLEEP_WORK = 1 << 10,
  NANOSECONDS_PER_WORK = 64,
};

// In device memory, for each loop that can wait.
typedef struct {
  uint32_t tick, command;
  uint64_t count;
} WaitState;

#define HASH_FACTOR "0x9e3779b1"
#define SET_ACTIVITY "st.volatile.global.u32 [__cudalint_activity], 1;\n"

typedef struct {
  PtxEdits edits;
  const WatchPlan *plan;
  Placement placement;
  size_t at; // Where code goes.
} Prober;

#define EMIT(prober, ...) insert_text(&(prober)->edits, (prober)->at, __VA_ARGS__)

static unsigned instruction_work(const PtxInstruction *instruction) {
  switch (instruction->class) {
  case PTX_ARITHMETIC:
  case PTX_BRANCH:
    return 1;
  case PTX_ATOMIC:
  case PTX_REDUCTION:
  case PTX_FENCE:
  case PTX_MBARRIER:
    return ATOMIC_WORK;
  case PTX_CALL:
    return CALL_WORK;
  default:
    break;
  }
  if (!(instruction->effects & PTX_SLEEPS) || instruction->operands.count != 1)
    return ACCESS_WORK;
  const PtxOperand *time = instruction->operands.items;
  uint64_t work = (uint64_t)time->value / NANOSECONDS_PER_WORK + ACCESS_WORK;
  return time->kind == PTX_OPERAND_NUMBER && work < LONGEST_SLEEP_WORK ? (unsigned)work
                                                                       : LONGEST_SLEEP_WORK;
}

// Inner loops count their own.
static unsigned turn_work(const Flow *flow, const FlowLoop *loop) {
  unsigned work = 0;
  EACH (index, loop->blocks) {
    const FlowBlock *block = &flow->blocks.items[*index];
    for (size_t i = block->first; block->loop == loop && i < block->end; i++)
      if (flow->function->statements.items[i].kind == PTX_STATEMENT_INSTRUCTION)
        work += instruction_work(&flow->function->statements.items[i].instruction);
  }
  return work ? work : 1;
}

static unsigned wait_depth(const FlowLoop *loop) {
  unsigned depth = 0;
  while ((loop = loop->parent))
    depth += !loop->waiting.advances;
  return depth;
}

static void probe_computing_loop(Prober *prober, const Flow *flow, const FlowLoop *loop) {
  unsigned depth = wait_depth(loop);
  EMIT(prober,
       "add.u32 %%cl_work%u, %%cl_work%u, %u;\n"
       "setp.ge.u32 %%cl_p, %%cl_work%u, %d;\n"
       "@%%cl_p mov.u32 %%cl_work%u, 0;\n"
       "@%%cl_p " SET_ACTIVITY,
       depth, depth, turn_work(flow, loop), depth, depth ? BACK_OFF_WORK : COMPUTING_WORK, depth);
}

static void emit_mix(Prober *prober, const char *word) {
  EMIT(prober, "mad.lo.u32 %%cl_a, %%cl_a, " HASH_FACTOR ", %s;\n", word);
}

// Leaves the hash in %cl_a. The last multiplication moves small changes out of the lowest bits,
// which the callers use for other things.
static void emit_hash(Prober *prober, Registers registers, size_t seed) {
  EMIT(prober, "mov.u32 %%cl_a, %zu;\n", seed);
  EACH (symbol, registers) {
    const char *name = (*symbol)->name;
    switch ((*symbol)->bits) {
    case 1:
      EMIT(prober, "selp.u32 %%cl_b, 1, 0, %s;\n", name);
      break;
    case 8:
      EMIT(prober, "cvt.u32.u8 %%cl_b, %s;\n", name);
      break;
    case 16:
      EMIT(prober, "mov.b32 %%cl_b, {%s, %s};\n", name, name);
      break;
    case 32:
      EMIT(prober, "mov.b32 %%cl_b, %s;\n", name);
      break;
    case 64:
      EMIT(prober, "mov.b64 {%%cl_b, %%cl_c}, %s;\n", name);
      emit_mix(prober, "%cl_c");
      break;
    default:
      continue;
    }
    emit_mix(prober, "%cl_b");
  }
  emit_mix(prober, "0");
}

// %cl_exit holds the hash of the exit state, and is 0 outside the loop. %cl_effect holds that of
// the effects, above the low byte of the last survey that the thread answered.
static void emit_comparison(Prober *prober, const PlannedLoop *wait, unsigned depth) {
  const Waiting *waiting = &wait->loop->waiting;
  emit_hash(prober, waiting->exit_state, wait->slot + 1);
  EMIT(prober,
       "or.b32 %%cl_a, %%cl_a, 1;\n"
       "setp.ne.u32 %%cl_p, %%cl_a, %%cl_exit%u;\n"
       "mov.u32 %%cl_exit%u, %%cl_a;\n",
       depth, depth);
  emit_hash(prober, waiting->effect_state, 0);
  EMIT(prober,
       "xor.b32 %%cl_a, %%cl_a, %%cl_effect%u;\n"
       "and.b32 %%cl_a, %%cl_a, 0xffffff00;\n"
       "xor.b32 %%cl_effect%u, %%cl_effect%u, %%cl_a;\n"
       "setp.ne.or.u32 %%cl_q, %%cl_a, 0, %%cl_p;\n"
       "%s" SET_ACTIVITY "@%%cl_p bra $cl_done%zu;\n",
       depth, depth, depth, waiting->hides_state ? "" : "@%cl_q ", wait->slot);
}

static uint64_t slot_address(const Prober *prober, const PlannedLoop *wait) {
  return prober->placement.signals + offsetof(Signals, waits) + wait->slot * sizeof(WaitSlot);
}

static void emit_relay(Prober *prober, const PlannedLoop *wait) {
  size_t slot = wait->slot;
  EMIT(prober,
       "mov.u32 %%cl_a, %%globaltimer_lo;\n"
       "shr.u32 %%cl_a, %%cl_a, 20;\n"
       "ld.volatile.global.u32 %%cl_b, [__cudalint_wait%zu];\n"
       "setp.eq.u32 %%cl_p, %%cl_a, %%cl_b;\n"
       "@%%cl_p bra $cl_relayed%zu;\n"
       "atom.global.exch.b32 %%cl_b, [__cudalint_wait%zu], %%cl_a;\n"
       "setp.eq.u32 %%cl_p, %%cl_a, %%cl_b;\n"
       "@%%cl_p bra $cl_relayed%zu;\n",
       slot, slot, slot, slot);
  EMIT(prober,
       "mov.u64 %%cl_x, %" PRIu64 ";\n"
       "ld.volatile.global.u32 %%cl_b, [%%cl_x];\n"
       "st.volatile.global.u32 [__cudalint_wait%zu+%zu], %%cl_b;\n",
       prober->placement.signals + offsetof(Signals, command), slot, offsetof(WaitState, command));
  EMIT(prober,
       "mov.u64 %%cl_x, %" PRIu64 ";\n"
       "atom.global.exch.b32 %%cl_b, [__cudalint_activity], 0;\n"
       "setp.ne.u32 %%cl_p, %%cl_b, 0;\n"
       "@%%cl_p st.volatile.global.u32 [%%cl_x+%zu], %%cl_a;\n"
       "st.volatile.global.u32 [%%cl_x+%zu], %%cl_a;\n"
       "ld.volatile.global.u64 %%cl_y, [__cudalint_wait%zu+%zu];\n"
       "st.volatile.global.u64 [%%cl_x+%zu], %%cl_y;\n"
       "$cl_relayed%zu:\n",
       slot_address(prober, wait), offsetof(WaitSlot, activity), offsetof(WaitSlot, pulse), slot,
       offsetof(WaitState, count), offsetof(WaitSlot, count), slot);
}

// Falls through, with the survey number in %cl_a, for a thread that has yet to answer it.
static void emit_obedience(Prober *prober, const PlannedLoop *wait, unsigned depth) {
  EMIT(prober,
       "ld.volatile.global.u32 %%cl_a, [__cudalint_wait%zu+%zu];\n"
       "setp.eq.u32 %%cl_p, %%cl_a, %u;\n"
       "@%%cl_p exit;\n"
       "xor.b32 %%cl_b, %%cl_a, %%cl_effect%u;\n"
       "and.b32 %%cl_b, %%cl_b, 0xff;\n"
       "setp.eq.u32 %%cl_p, %%cl_b, 0;\n"
       "setp.eq.or.u32 %%cl_p, %%cl_a, 0, %%cl_p;\n"
       "@%%cl_p bra $cl_done%zu;\n"
       "xor.b32 %%cl_effect%u, %%cl_effect%u, %%cl_b;\n",
       wait->slot, offsetof(WaitState, command), COMMAND_LEAVE, depth, wait->slot, depth, depth);
}

// Counts the thread. Falls through for the first few, with their WaitSample's address in %cl_x.
static void emit_count(Prober *prober, const PlannedLoop *wait) {
  EMIT(prober,
       "cvt.u64.u32 %%cl_x, %%cl_a;\n"
       "shl.b64 %%cl_x, %%cl_x, 32;\n"
       "atom.global.max.u64 %%cl_x, [__cudalint_wait%zu+%zu], %%cl_x;\n"
       "atom.global.add.u64 %%cl_x, [__cudalint_wait%zu+%zu], 1;\n"
       "cvt.u32.u64 %%cl_b, %%cl_x;\n"
       "setp.ge.u32 %%cl_p, %%cl_b, %d;\n"
       "@%%cl_p bra $cl_done%zu;\n"
       "mad.wide.u32 %%cl_x, %%cl_b, %zu, %" PRIu64 ";\n",
       wait->slot, offsetof(WaitState, count), wait->slot, offsetof(WaitState, count),
       SAMPLES_PER_WAIT, wait->slot, sizeof(WaitSample),
       slot_address(prober, wait) + offsetof(WaitSlot, samples));
}

static void emit_field(Prober *prober, size_t offset, unsigned bits, const char *value) {
  EMIT(prober, "st.volatile.global.b%u [%%cl_x+%zu], %s;\n", bits, offset, value);
}

static void emit_identity(Prober *prober) {
  for (size_t axis = 0; axis < 3; axis++) {
    EMIT(prober, "mov.u32 %%cl_b, %%ctaid.%c;\n", "xyz"[axis]);
    emit_field(prober, offsetof(WaitSample, block) + axis * sizeof(uint32_t), 32, "%cl_b");
  }
  EMIT(prober, "mov.u32 %%cl_b, %%tid.z;\n");
  for (const char *axis = "yx"; *axis; axis++)
    EMIT(prober,
         "mov.u32 %%cl_c, %%ntid.%c;\n"
         "mul.lo.u32 %%cl_b, %%cl_b, %%cl_c;\n"
         "mov.u32 %%cl_c, %%tid.%c;\n"
         "add.u32 %%cl_b, %%cl_b, %%cl_c;\n",
         *axis, *axis);
  emit_field(prober, offsetof(WaitSample, thread), 32, "%cl_b");
}

// Repeating the loop's own read just before the volatile one leaves a fresh write next to no time
// to pass for a stale value.
static void emit_rereads(Prober *prober, const PtxStatement *poll, unsigned bits) {
  const PtxInstruction *read = &poll->instruction;
  const PtxOperand *base = ptx_address(read)->parts.items;
  const char *space = read->space == PTX_SPACE_GLOBAL   ? ".global"
                      : read->space == PTX_SPACE_SHARED ? ".shared"
                                                        : "";
  EMIT(prober, "{\n.reg .b%u %%cl_value;\nld%s%s.b%u %%cl_value, [%s+%" PRId64 "];\n", bits, space,
       read->cache == PTX_CACHE_NC ? ".nc" : "", read->bits, base->text, base->value);
  emit_field(prober, offsetof(WaitSample, reread), bits, "%cl_value");
  EMIT(prober, "ld.volatile%s.b%u %%cl_value, [%s+%" PRId64 "];\n", space, read->bits, base->text,
       base->value);
  emit_field(prober, offsetof(WaitSample, actual), bits, "%cl_value");
  EMIT(prober, "}\n");
}

static void emit_sample(Prober *prober, const PlannedLoop *wait) {
  Sampled sampled = sampled_in(wait->flow, wait->loop);
  emit_identity(prober);
  if (sampled.address) {
    EMIT(prober, "mov.u64 %%cl_y, %s;\nadd.s64 %%cl_y, %%cl_y, %" PRId64 ";\n",
         sampled.address->text, sampled.address->value);
    emit_field(prober, offsetof(WaitSample, address), 64, "%cl_y");
  }
  if (sampled.seen)
    emit_field(prober, offsetof(WaitSample, seen), sampled.seen->bits, sampled.seen->name);
  if (sampled.seen && sampled.rereads)
    emit_rereads(prober, wait->loop->waiting.poll, sampled.seen->bits);
  emit_field(prober, offsetof(WaitSample, survey), 32, "%cl_a");
}

// Leaving after a long wait is progress: a busy lock looks the same to its waiters as a dead one.
// The probe adds no branch. It follows the loop's own if that falls out, and else shares its guard.
static void probe_exit(Prober *prober, const PlannedLoop *wait, size_t block, unsigned depth) {
  const PtxStatement *branch = last_statement(wait->flow, block);
  const PtxOperand *guard = branch->instruction.guard;
  if (!guard || !guard->text)
    return;
  bool falls_into_loop =
      block + 1 < wait->flow->blocks.count && loop_holds(wait->flow, wait->loop, block + 1);
  prober->at = falls_into_loop ? branch->begin : branch->end;
  if (falls_into_loop)
    EMIT(prober, "setp.ne.and.u32 %%cl_p, %%cl_exit%u, 0, %s%s;\n", depth,
         guard->negated ? "!" : "", guard->text);
  else
    EMIT(prober, "\nsetp.ne.u32 %%cl_p, %%cl_exit%u, 0;\n", depth);
  EMIT(prober, "@%%cl_p mov.u32 %%cl_exit%u, 0;\n@%%cl_p " SET_ACTIVITY, depth);
}

static void probe_waiting_loop(Prober *prober, const PlannedLoop *wait) {
  unsigned depth = wait_depth(wait->loop);
  EMIT(prober,
       "add.u32 %%cl_work%u, %%cl_work%u, %u;\n"
       "add.u32 %%cl_work%u, %%cl_work%u, %%cl_work%u;\n"
       "mov.u32 %%cl_work%u, 0;\n"
       "setp.lt.u32 %%cl_p, %%cl_work%u, %d;\n"
       "@%%cl_p bra $cl_done%zu;\n"
       "mov.u32 %%cl_work%u, 0;\n",
       depth, depth, turn_work(wait->flow, wait->loop), depth, depth, depth + 1, depth + 1, depth,
       CHECK_IN_WORK, wait->slot, depth);
  emit_comparison(prober, wait, depth);
  emit_relay(prober, wait);
  emit_obedience(prober, wait, depth);
  emit_count(prober, wait);
  emit_sample(prober, wait);
  EMIT(prober, "$cl_done%zu:\n", wait->slot);
}

// The flag in device memory spares the bus. Reading it is cheap, since the cache may serve it.
static void probe_mark(Prober *prober, const Finding *finding) {
  size_t index = (size_t)(finding - prober->plan->report->findings.items);
  if (index >= MAX_FINDINGS)
    return;
  size_t offset = index * sizeof(uint32_t);
  EMIT(prober,
       "ld.global.u32 %%cl_a, [__cudalint_reached+%zu];\n"
       "setp.eq.u32 %%cl_p, %%cl_a, 0;\n"
       "mov.u64 %%cl_x, %" PRIu64 ";\n"
       "@%%cl_p st.volatile.global.u32 [%%cl_x], 1;\n"
       "@%%cl_p st.volatile.global.u32 [__cudalint_reached+%zu], 1;\n",
       offset, prober->placement.signals + offsetof(Signals, reached) + offset, offset);
}

// Stores to one word queue up, so only the first thread of one block in 32 makes one.
static void probe_block_start(Prober *prober) {
  EMIT(prober, "mov.u32 %%cl_a, 0;\n");
  for (const char *axis = "xyz"; *axis; axis++)
    EMIT(prober, "mov.u32 %%cl_b, %%ctaid.%c;\nadd.u32 %%cl_a, %%cl_a, %%cl_b;\n", *axis);
  EMIT(prober, "and.b32 %%cl_a, %%cl_a, 31;\n");
  for (const char *axis = "xyz"; *axis; axis++)
    EMIT(prober, "mov.u32 %%cl_b, %%tid.%c;\nor.b32 %%cl_a, %%cl_a, %%cl_b;\n", *axis);
  EMIT(prober, "setp.eq.u32 %%cl_p, %%cl_a, 0;\n@%%cl_p " SET_ACTIVITY);
}

static void probe_entry(Prober *prober, const PlannedFunction *function, bool recurses) {
  unsigned depths = 0;
  EACH (loop, function->flow.loops)
    if (wait_depth(*loop) + 2 > depths)
      depths = wait_depth(*loop) + 2;
  prober->at = function->flow.function->body_begin;
  EMIT(prober, "\n.reg .pred %%cl_p, %%cl_q;\n"
               ".reg .b32 %%cl_a, %%cl_b, %%cl_c;\n"
               ".reg .b64 %%cl_x, %%cl_y;\n");
  for (unsigned depth = 0; depth < depths; depth++)
    for (const char *const *name = (const char *[]){"work", "exit", "effect", NULL}; *name; name++)
      EMIT(prober, ".reg .b32 %%cl_%s%u;\nmov.u32 %%cl_%s%u, 0;\n", *name, depth, *name, depth);
  if (function->flow.function->is_kernel)
    probe_block_start(prober);
  else if (recurses)
    EMIT(prober, SET_ACTIVITY);
}

// Only recursion can keep a thread busy for long without a loop.
static bool is_recursive(Arena *arena, const CallGraph *calls, size_t function) {
  Indices reached = reachable_functions(arena, calls, function);
  EACH (caller, reached)
    EACH (callee, calls->callees[*caller])
      if (*callee == function)
        return true;
  return false;
}

static void probe_function(Prober *prober, size_t index) {
  const PlannedFunction *function = &prober->plan->functions[index];
  const Flow *flow = &function->flow;
  probe_entry(prober, function, is_recursive(prober->edits.arena, &prober->plan->calls, index));
  EACH (mark, function->marks) {
    prober->at = block_entry(flow, mark->block);
    probe_mark(prober, mark->finding);
  }
  const PlannedLoop *end = function->loops + flow->loops.count;
  for (const PlannedLoop *loop = function->loops; loop < end; loop++) {
    prober->at = block_entry(flow, loop->loop->header);
    if (loop->loop->waiting.advances)
      probe_computing_loop(prober, flow, loop->loop);
    else
      probe_waiting_loop(prober, loop);
  }
  for (const PlannedLoop *loop = function->loops; loop < end; loop++)
    EACH (block, loop->loop->blocks)
      if (!loop->loop->waiting.advances && exits_loop(flow, loop->loop, *block))
        probe_exit(prober, loop, *block, wait_depth(loop->loop));
}

// More registers could make a valid launch too large. They are allotted in eights, and up to 32
// cost no occupancy on any GPU.
void cap_registers(PtxEdits *edits, const WatchPlan *plan, const PlannedKernel *kernel,
                   unsigned least) {
  const PtxFunction *function = kernel->function;
  const char *head = plan->ptx.text + function->begin;
  if (!kernel->registers || memmem(head, function->body_begin - function->begin, ".maxnreg", 8))
    return;
  unsigned cap = kernel->registers < 32 ? 32 : (kernel->registers + 7) / 8 * 8;
  cap = cap > least ? cap : least;
  insert_text(edits, function->body_begin - 1, ".maxnreg %u\n", cap < 255 ? cap : 255);
}

void declare_module_number(PtxEdits *edits, const WatchPlan *plan, unsigned number) {
  insert_text(edits, plan->ptx.header_end, "\n.visible .global .b8 " MODULE_NUMBER_SYMBOL "[%u];\n",
              number);
}

static void declare_variables(Prober *prober) {
  declare_module_number(&prober->edits, prober->plan, prober->placement.module);
  prober->at = prober->plan->ptx.header_end;
  EMIT(prober,
       ".global .align 128 .b32 __cudalint_activity[32];\n"
       ".global .align 128 .b32 __cudalint_reached[%zu];\n",
       prober->plan->report->findings.count + 32);
  EACH (wait, prober->plan->waits)
    EMIT(prober, ".global .align 128 .b8 __cudalint_wait%zu[128];\n", (*wait)->slot);
}

const char *add_probes(Arena *arena, const WatchPlan *plan, Placement placement) {
  Prober prober = {.edits = {.arena = arena}, .plan = plan, .placement = placement};
  declare_variables(&prober);
  EACH (kernel, plan->kernels)
    if (kernel->has_probes)
      cap_registers(&prober.edits, plan, kernel, 0);
  for (size_t i = 0; i < plan->ptx.functions.count; i++)
    if (plan->functions[i].has_probes && plan->ptx.functions.items[i].has_body)
      probe_function(&prober, i);
  EACH (kernel, plan->kernels)
    add_posts(&prober.edits, plan, kernel->function, placement);
  if (placement.schedule == SCHEDULE_LOCKSTEP)
    retarget_for_lockstep(&prober.edits, &plan->ptx);
  return apply_edits(&prober.edits, plan->ptx.text, plan->ptx.size);
}
