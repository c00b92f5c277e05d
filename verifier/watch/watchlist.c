// Data is sampled by address, and synchronisation is always logged. A relaxed access counts as
// synchronisation only in a wait, or where a fence of its kernel could give it something to carry.
#include "verifier/watch/watchlist.h"

#include "verifier/watch/async.h"
#include "verifier/watch/favour.h"
#include "verifier/watch/protocol.h"
#include "verifier/watch/reads.h"
#include "verifier/watch/symptoms.h"

#include <string.h>

typedef struct {
  bool releases, acquires, has_narrow_scopes, polls_past_cache, reaches_other_blocks;
} SyncTraits;

// What the findings say of one statement.
typedef struct {
  unsigned roles;
  WatchedFindings findings;
  bool is_data, is_signal, is_stand_in, is_flagged_poll, logs_arrivals;
} Flags;

typedef struct {
  Arena *arena;
  WatchPlan *plan;
  bool watch_all;
  Probes *probes;
  SyncTraits module;
  SyncTraits *traits; // For each function, those of the kernels that reach it.
  Flags **flags;
} Chooser;

static const PtxFunction *function_at(const Chooser *chooser, size_t index) {
  return &chooser->plan->ptx.functions.items[index];
}

static bool is_in_waiting_loop(const Flow *flow, size_t statement) {
  const FlowLoop *loop = flow->blocks.items[flow->block_of[statement]].loop;
  return loop && !loop->waiting.advances;
}

// It is accepted practice to poll with these.
static bool polls_past_cache(const Flow *flow, size_t statement) {
  const PtxInstruction *read = &flow->function->statements.items[statement].instruction;
  return read->class == PTX_LOAD && (read->cache == PTX_CACHE_CG || read->cache == PTX_CACHE_CV) &&
         is_in_waiting_loop(flow, statement);
}

static void add_traits(SyncTraits *traits, const Flow *flow) {
  for (size_t i = 0; i < flow->function->statements.count; i++) {
    const PtxInstruction *instruction = &flow->function->statements.items[i].instruction;
    traits->reaches_other_blocks |= reaches_other_blocks(instruction);
    if (instruction->class == PTX_BARRIER || instruction->order == PTX_ORDER_WEAK) {
      traits->polls_past_cache |= polls_past_cache(flow, i);
      continue;
    }
    traits->releases |= instruction->order >= PTX_ORDER_RELEASE;
    traits->acquires |=
        instruction->order >= PTX_ORDER_ACQUIRE && instruction->order != PTX_ORDER_RELEASE;
    traits->has_narrow_scopes |= instruction->scope < PTX_SCOPE_GPU;
  }
}

static unsigned role_at(SiteRole role, const PtxInstruction *instruction) {
  bool is_atomic = instruction->class >= PTX_ATOMIC;
  if (role == SITE_ACQUIRE)
    return instruction->class == PTX_ATOMIC ||
                   (instruction->class == PTX_LOAD && instruction->order != PTX_ORDER_WEAK)
               ? ROLE_ACQUIRE
               : 0;
  if (role == SITE_RELEASE)
    return instruction->class != PTX_LOAD ? ROLE_RELEASE : 0;
  return !is_atomic && (instruction->order == PTX_ORDER_WEAK || instruction->is_volatile)
             ? ROLE_DATA
             : 0;
}

// Under a lock, atomics need no guard and the word's operations have roles. Elsewhere an atomic may
// be the data, and a signal is only to be followed.
static bool flag_access(Flags *flags, const Finding *finding, SiteRole role,
                        const PtxInstruction *instruction) {
  unsigned roles = role_at(role, instruction);
  bool is_signal = role == SITE_RELEASE && !is_about_a_lock(finding);
  bool is_data = is_about_a_lock(finding) ? roles == ROLE_DATA : !is_signal;
  flags->roles |= is_signal ? 0 : roles;
  flags->is_signal |= is_signal && roles;
  flags->is_data |= is_data;
  return roles || is_data;
}

static void add_finding(Arena *arena, Flags *flags, const Finding *finding) {
  if (!holds_finding(flags->findings, finding))
    PUSH(arena, flags->findings, finding);
}

// Returns whether some instruction comes from the site.
static bool flag_site(const Chooser *chooser, size_t index, const Finding *finding,
                      const Site *site) {
  const PtxFunction *function = function_at(chooser, index);
  bool found = false;
  for (size_t i = 0; i < function->statements.count; i++) {
    const PtxStatement *statement = &function->statements.items[i];
    bool takes_part = is_about_async_work(finding) &&
                      (statement->instruction.async || barrier_count(&statement->instruction));
    if (!(takes_part || is_shareable_access(&statement->instruction)) ||
        !comes_from_site(chooser->plan, statement->location, site))
      continue;
    Flags *flags = &chooser->flags[index][i];
    bool is_flagged = symptom_of(finding) == SYMPTOM_RACE &&
                      flag_access(flags, finding, site->role, &statement->instruction);
    flags->is_flagged_poll |= symptom_of(finding) == SYMPTOM_POLL && site->role != SITE_WRITER &&
                              statement->instruction.class == PTX_LOAD;
    if (is_flagged)
      add_finding(chooser->arena, flags, finding);
    found |= is_flagged;
  }
  return found;
}

// The compiler may have moved the access, or merged it with another, and given it some other line.
static void add_stand_ins(const Chooser *chooser, size_t index, const Finding *finding) {
  const PtxFunction *function = function_at(chooser, index);
  for (size_t i = 0; i < function->statements.count; i++) {
    const PtxInstruction *instruction = &function->statements.items[i].instruction;
    Flags *flags = &chooser->flags[index][i];
    if (!is_shareable_access(instruction) || instruction->order != PTX_ORDER_WEAK || flags->roles)
      continue;
    flags->is_stand_in = true;
    add_finding(chooser->arena, flags, finding);
  }
}

// Returns whether the kernel holds the finding's lock.
static bool flag_kernel(const Chooser *chooser, const PlannedKernel *kernel,
                        const Finding *finding) {
  bool has_lock = false, has_data = false, lacks_a_line = false;
  EACH (site, finding->sites) {
    bool found = false;
    EACH (function, kernel->reachable)
      found |= flag_site(chooser, *function, finding, site);
    bool is_lock = site->role == SITE_ACQUIRE || site->role == SITE_RELEASE;
    has_lock |= found && is_lock;
    has_data |= found && !is_lock;
    lacks_a_line |= !found && site->role == SITE_ACCESS;
  }
  EACH (function, kernel->reachable)
    if (has_lock && lacks_a_line && names_kernel(finding, kernel->function->name))
      add_stand_ins(chooser, *function, finding);
  return has_lock || has_data;
}

// All syncs of the flagged kind log arrivals, since the absent may be at any of them.
static bool flag_syncs(const Chooser *chooser, const PlannedKernel *kernel,
                       const Finding *finding) {
  unsigned classes = 0;
  for (unsigned pass = 0; pass < 2; pass++) {
    EACH (index, kernel->reachable) {
      const PtxFunction *function = function_at(chooser, *index);
      for (size_t i = 0; i < function->statements.count; i++) {
        const PtxStatement *statement = &function->statements.items[i];
        if (!awaits_whole_group(&statement->instruction))
          continue;
        Flags *flags = &chooser->flags[*index][i];
        flags->logs_arrivals |= pass && classes >> statement->instruction.class & 1;
        EACH (site, finding->sites) {
          if (!comes_from_site(chooser->plan, statement->location, site))
            continue;
          classes |= 1U << statement->instruction.class;
          add_finding(chooser->arena, flags, finding);
        }
      }
    }
  }
  return classes;
}

static void choose_kernel(const Chooser *chooser, PlannedKernel *kernel) {
  WatchPlan *plan = chooser->plan;
  kernel->has_probes = chooser->watch_all;
  EACH (finding, plan->report->findings)
    kernel->has_probes |= (symptom_of(finding) == SYMPTOM_ARRIVALS ? flag_syncs : flag_kernel)(
        chooser, kernel, finding);
  EACH (function, kernel->reachable) {
    plan->functions[*function].has_probes |=
        kernel->has_probes && function_at(chooser, *function)->has_body;
    EACH (other, kernel->reachable)
      add_traits(&chooser->traits[*function], &plan->functions[*other].flow);
  }
}

typedef struct {
  const Chooser *chooser;
  size_t function, statement;
  const RegisterUse *use;
  const PtxInstruction *instruction;
} Place;

static uint32_t add_probe_at(const Place *place, Operation operation, const PtxOperand *address) {
  const Chooser *chooser = place->chooser;
  const Flags *flags = &chooser->flags[place->function][place->statement];
  const PtxFunction *function = function_at(chooser, place->function);
  const PtxSymbol *root = root_of_address(place->use, address);
  unsigned parameter = 0;
  for (size_t i = 0; function->is_kernel && i < function->parameters.count; i++)
    parameter = function->parameters.items[i] == root ? (unsigned)i + 1 : parameter;
  Probe *probe = NEW(chooser->arena, Probe);
  *probe = (Probe){.operation = operation,
                   .plan = chooser->plan,
                   .function = place->function,
                   .statement = &function->statements.items[place->statement],
                   .variable = root && root->space != PTX_SPACE_PARAM ? root : NULL,
                   .parameter = parameter,
                   .is_addressed_by_data = is_addressed_by_data(place->use, address),
                   .findings = flags->findings,
                   .is_data = flags->is_data,
                   .is_stand_in = flags->is_stand_in && !flags->roles,
                   .is_flagged_poll = flags->is_flagged_poll,
                   .may_be_released = chooser->traits[place->function].releases,
                   .has_narrow_scopes = chooser->module.has_narrow_scopes};
  PUSH(chooser->arena, *chooser->probes, probe);
  return (uint32_t)chooser->probes->count - 1;
}

static uint32_t add_probe(const Place *place, Operation operation) {
  return add_probe_at(place, operation,
                      is_shareable_access(place->instruction) ? ptx_address(place->instruction)
                                                              : NULL);
}

static Operation operation_of(const Place *place, Action action) {
  const PtxInstruction *instruction = place->instruction;
  const Chooser *chooser = place->chooser;
  Operation operation = {action, instruction->order, instruction->scope,
                         bytes_accessed(instruction),
                         .roles = chooser->flags[place->function][place->statement].roles};
  bool signals_past_cache =
      instruction->class == PTX_STORE && chooser->module.polls_past_cache &&
      (instruction->cache == PTX_CACHE_CG || instruction->cache == PTX_CACHE_WT);
  if (signals_past_cache ||
      polls_past_cache(&chooser->plan->functions[place->function].flow, place->statement)) {
    operation.order = PTX_ORDER_RELAXED;
    operation.scope = PTX_SCOPE_GPU;
  }
  return operation;
}

// The scratch memory of a large tile is handed on by a shuffle, which the user cannot change.
static bool is_of_cooperative_groups(const Place *place) {
  const PtxLocation *at =
      function_at(place->chooser, place->function)->statements.items[place->statement].location;
  const char *path = at ? ptx_file_path(&place->chooser->plan->ptx, at->file) : NULL;
  return path && strstr(path, "/cooperative_groups/details/");
}

static Watching watch_access(const Place *place) {
  const Chooser *chooser = place->chooser;
  if (place->instruction->order == PTX_ORDER_WEAK && is_of_cooperative_groups(place))
    return (Watching){0};
  PtxClass class = place->instruction->class;
  bool reads =
      class == PTX_LOAD || (class == PTX_ATOMIC && is_result_used(place->use, place->instruction));
  Operation operation = operation_of(place, class == PTX_LOAD    ? ACTION_READ
                                            : class == PTX_STORE ? ACTION_WRITE
                                                                 : ACTION_UPDATE);
  const SyncTraits *traits = &chooser->traits[place->function];
  bool polls = reads && is_poll(place->use, &chooser->plan->functions[place->function].flow,
                                place->statement);
  bool may_carry_order = traits->releases || polls || (reads && traits->acquires);
  bool is_strong = operation.order != PTX_ORDER_WEAK;
  Watching watching = {.treatment = LOG_SAMPLE};
  if (operation.roles & (ROLE_ACQUIRE | ROLE_RELEASE) ||
      chooser->flags[place->function][place->statement].is_signal ||
      (is_strong && may_carry_order && !operation.roles))
    watching.treatment = LOG_ALWAYS;
  else if (!chooser->watch_all &&
           !chooser->flags[place->function][place->statement].findings.count &&
           !(is_strong && reads))
    return (Watching){0};
  *(class == PTX_LOAD && is_strong ? &watching.after : &watching.before) =
      add_probe(place, operation);
  if (reads && class == PTX_ATOMIC)
    watching.after = add_probe(place, operation_of(place, ACTION_RESULT));
  LAST(*chooser->probes)->is_poll = polls;
  LAST(*chooser->probes)->takes_lock = polls && class == PTX_ATOMIC &&
                                       operation.roles == ROLE_ACQUIRE &&
                                       operation.order <= PTX_ORDER_ACQUIRE;
  if (watching.after && watching.treatment == LOG_SAMPLE && !operation.roles)
    LAST(*chooser->probes)->is_sampled_signal = true;
  return watching;
}

static Watching watch_async(const Place *place) {
  AsyncSteps steps = steps_of_async(place->chooser->plan, place->instruction);
  Watching watching = {0};
  for (unsigned i = 0; i < steps.count && i < COUNT_OF(steps.items); i++) {
    *(i ? &watching.after : &watching.before) =
        add_probe_at(place, steps.items[i].operation, steps.items[i].address);
    LAST(*place->chooser->probes)->has_sequel = i + 1 < steps.count;
    LAST(*place->chooser->probes)->shape = shape_of_product(place->instruction);
    watching.treatment = LOG_OPERANDS;
  }
  return watching;
}

// Only the simulator knows which lane takes which element of a wmma's matrix.
static Watching watch_matrix(const Place *place) {
  const PtxInstruction *instruction = place->instruction;
  Watching watching = is_shareable_access(instruction) ? watch_access(place) : (Watching){0};
  if (instruction->class == PTX_UNKNOWN && place->chooser->plan->is_simulated)
    watching.before =
        add_probe_at(place,
                     (Operation){instruction->has_result ? ACTION_READ : ACTION_WRITE,
                                 .size = instruction->bits ? instruction->bits / 8 : sizeof(float)},
                     ptx_address(instruction));
  watching.treatment = watching.before ? LOG_MATRIX : LOG_NOTHING;
  return watching;
}

static Watching watch_barrier(const Place *place, bool may_count) {
  const PtxInstruction *barrier = place->instruction;
  if (may_count && is_whole_barrier(place->use, barrier))
    return (Watching){.treatment =
                          is_warp_barrier(barrier) ? COUNT_WARP_BARRIER : COUNT_BLOCK_BARRIER};
  Watching watching = {.treatment = LOG_ALWAYS};
  if (barrier->effects & PTX_ARRIVES)
    watching.before =
        add_probe(place, (Operation){.action = ACTION_ARRIVE, .scope = barrier->scope});
  if (barrier->effects & PTX_WAITS)
    watching.after =
        add_probe(place, (Operation){.action = ACTION_DEPART, .scope = barrier->scope});
  return watching;
}

static Watching watch_instruction(const Place *place, bool counts_block, bool counts_warp) {
  const PtxInstruction *instruction = place->instruction;
  if (instruction->async)
    return watch_async(place);
  if (instruction->collective == PTX_MATRIX)
    return counts_warp && ptx_address(instruction) ? watch_matrix(place) : (Watching){0};
  if (is_shareable_access(instruction))
    return watch_access(place);
  if (instruction->class == PTX_BARRIER || is_warp_barrier(instruction))
    return watch_barrier(place, is_warp_barrier(instruction) ? counts_warp : counts_block);
  if (instruction->class == PTX_FENCE && instruction->order != PTX_ORDER_WEAK)
    return (Watching){LOG_ALWAYS,
                      .after = add_probe(place, (Operation){ACTION_FENCE, instruction->order,
                                                            .scope = instruction->scope})};
  if (may_synchronise_unseen(&place->chooser->plan->calls, instruction))
    return (Watching){LOG_ALWAYS,
                      .before = add_probe(place, (Operation){.action = ACTION_UNKNOWN})};
  bool ends_thread =
      instruction->class == PTX_EXIT ||
      (instruction->class == PTX_RETURN && function_at(place->chooser, place->function)->is_kernel);
  if (ends_thread && place->chooser->traits[place->function].reaches_other_blocks)
    return (Watching){LOG_ALWAYS, .before = add_probe(place, (Operation){.action = ACTION_EXIT})};
  bool leaves = instruction->class == PTX_CALL || instruction->class == PTX_RETURN ||
                instruction->class == PTX_EXIT;
  return (Watching){.treatment = leaves ? LOG_PENDING : LOG_NOTHING};
}

static bool shares_nothing(const Chooser *chooser, size_t index) {
  EACH (statement, function_at(chooser, index)->statements) {
    const PtxInstruction *instruction = &statement->instruction;
    if (instruction->opcode && (is_shareable_access(instruction) || instruction->async ||
                                instruction->class == PTX_FENCE ||
                                instruction->class == PTX_BARRIER || is_warp_barrier(instruction)))
      return false;
  }
  return true;
}

// The counts are kept in registers, which a callee cannot see.
static bool may_count_barriers(const Chooser *chooser, size_t index) {
  Indices reachable = reachable_functions(chooser->arena, &chooser->plan->calls, index);
  EACH (callee, reachable)
    if (*callee != index && !shares_nothing(chooser, *callee))
      return false;
  return function_at(chooser, index)->is_kernel;
}

static void discount_added_reads(const Chooser *chooser, size_t index, const RegisterUse *use,
                                 Watching *watchings) {
  Arena *arena = chooser->arena;
  const Flow *flow = &chooser->plan->functions[index].flow;
  const Indices *readers = find_readers(arena, flow->function);
  for (size_t i = 0; i < flow->function->statements.count; i++) {
    const PtxInstruction *load = &flow->function->statements.items[i].instruction;
    Probe *probe = chooser->probes->items[watchings[i].before];
    if (!probe || load->class != PTX_LOAD || !load->has_result)
      continue;
    probe->operation.is_in_flight = is_in_flight_at_arrival(flow->function, readers, i);
    if (watchings[i].treatment != LOG_SAMPLE)
      continue;
    ReadUse read = use_of_read(arena, chooser->plan, flow, use, readers, i);
    probe->operation.unused_bytes = read.unused_bytes;
    probe->may_be_speculated = read.is_in_doubt;
    if (!read.condition)
      continue;
    GatedReads *gated =
        watchings[read.gate].gated ? watchings[read.gate].gated : NEW(arena, GatedReads);
    PUSH(arena, *gated, (GatedRead){*load, watchings[i].before});
    LAST(*gated).load.guard = read.condition;
    watchings[read.gate].gated = gated;
    watchings[i] = (Watching){0};
  }
}

static Watching *watch_function(const Chooser *chooser, size_t index) {
  const PtxFunction *function = function_at(chooser, index);
  RegisterUse use = find_register_use(chooser->arena, function);
  bool counts_block = may_count_barriers(chooser, index), counts_warp = counts_block;
  // A mask in a register may be the whole warp too, and pair with one that is known to be.
  EACH (statement, function->statements)
    if (is_warp_barrier(&statement->instruction) &&
        !is_whole_barrier(&use, &statement->instruction))
      counts_warp = false;
  Watching *watchings = NEW_ARRAY(chooser->arena, Watching, function->statements.count);
  size_t first_probe = chooser->probes->count;
  for (size_t i = 0; i < function->statements.count; i++) {
    const PtxStatement *statement = &function->statements.items[i];
    Place place = {chooser, index, i, &use, &statement->instruction};
    if (statement->kind == PTX_STATEMENT_INSTRUCTION)
      watchings[i] = watch_instruction(&place, counts_block, counts_warp);
    bool is_suspect =
        chooser->plan->suspects_barriers && statement->instruction.class == PTX_BARRIER &&
        awaits_whole_group(&statement->instruction) && !is_named_barrier(&statement->instruction);
    if (chooser->flags[index][i].logs_arrivals || is_suspect) {
      watchings[i].roll = add_probe(&place, (Operation){0});
      LAST(*chooser->probes)->logs_arrivals = true;
    }
  }
  discount_added_reads(chooser, index, &use, watchings);
  if (chooser->watch_all && !chooser->plan->is_simulated)
    favour_hand_offs(function, watchings, *chooser->probes, first_probe);
  return watchings;
}

Watchlist choose_probes(Arena *arena, WatchPlan *plan, bool watch_all, Probes *probes) {
  size_t count = plan->ptx.functions.count;
  // Such a finding does not name all that takes part.
  EACH (finding, plan->report->findings)
    watch_all |= is_about_async_work(finding) || is_about_streams(finding);
  Chooser chooser = {arena,
                     plan,
                     watch_all,
                     probes,
                     .traits = NEW_ARRAY(arena, SyncTraits, count),
                     .flags = NEW_ARRAY(arena, Flags *, count)};
  while (probes->count < FIRST_PROBE)
    PUSH(arena, *probes, NULL);
  plan->waits.count = 0;
  for (size_t i = 0; i < count; i++) {
    plan->functions[i].has_probes = false;
    chooser.flags[i] = NEW_ARRAY(arena, Flags, function_at(&chooser, i)->statements.count);
    add_traits(&chooser.module, &plan->functions[i].flow);
  }
  EACH (kernel, plan->kernels)
    choose_kernel(&chooser, kernel);
  Watchlist list = {plan, probes, NEW_ARRAY(arena, Watching *, count),
                    chooser.module.has_narrow_scopes};
  for (size_t i = 0; i < count; i++)
    if (plan->functions[i].has_probes)
      list.statements[i] = watch_function(&chooser, i);
  return list;
}
