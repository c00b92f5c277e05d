#include "verifier/judge/race_evidence.h"

#include "verifier/judge/async_findings.h"
#include "verifier/judge/evidence.h"
#include "verifier/watch/symptoms.h"

static const char *describe_block(Arena *arena, const SeenRace *seen, unsigned side) {
  uint32_t block = (side ? seen->race.second : seen->race.first).block,
           size = seen->cluster_sizes[side];
  if (size > 1)
    return arena_printf(arena, "block %u of cluster %u", block % size, block / size);
  return arena_printf(arena, "block %s",
                      describe_index(arena, block, seen->launches[side]->record.grid));
}

static const char *describe_thread(Arena *arena, const SeenRace *seen, unsigned side, Party party) {
  return arena_printf(arena, "thread %s",
                      describe_index(arena, party.thread, seen->launches[side]->record.block));
}

static const char *verb_of(const Probe *probe) {
  Action action = probe->operation.action;
  if (action > ACTION_UPDATE)
    return action == ACTION_EXIT ? "gave up" : "used";
  if (probe->operation.queue)
    return action == ACTION_READ ? "began to read" : "began to write";
  return action == ACTION_READ ? "read" : action == ACTION_WRITE ? "wrote" : "updated";
}

static const char *describe_memory(Arena *arena, const SeenRace *seen, const Finding *finding) {
  if (seen->second->operation.action == ACTION_ARRIVE)
    return "the barrier";
  const PtxSymbol *symbol = variable_of(seen);
  const char *name = symbol ? variable_name(arena, symbol->name) : NULL;
  Span place = place_of_probe(seen->second);
  for (size_t i = 0; finding && !symbol && i < finding->sites.count; i++) {
    const Site *site = &finding->sites.items[i];
    if (!name && (site->role == SITE_ACCESS || site->role == SITE_RIVAL) == is_data(seen->second) &&
        span_holds_line(site->at, place.line))
      name = site->name;
  }
  uint64_t address = seen->race.address;
  const char *where = address & SHARED_ADDRESS ? "shared memory"
                                               : describe_address(arena, address, seen->allocation);
  return name ? arena_printf(arena, "'%s' (%s)", name, where) : where;
}

static const char *describe_fences(Arena *arena, const SeenRace *seen) {
  const Race *race = &seen->race;
  bool is_lock = seen->acquire->operation.roles & ROLE_ACQUIRE ||
                 seen->release->operation.roles & ROLE_RELEASE;
  bool is_same_launch = race->first.grid == race->second.grid,
       is_same_block = is_same_launch && race->first.block == race->second.block;
  const char *from = is_same_block    ? describe_thread(arena, seen, 0, race->release)
                     : is_same_launch ? describe_block(arena, seen, 0)
                                      : "one launch";
  const char *to = is_same_block    ? describe_thread(arena, seen, 1, race->acquire)
                   : is_same_launch ? describe_block(arena, seen, 1)
                                    : "the other";
  const char *text =
      arena_printf(arena, "%s went from %s to %s", is_lock ? "the lock" : "a flag", from, to);
  unsigned released_at = place_of_probe(seen->release).line,
           acquired_at = place_of_probe(seen->acquire).line;
  if (seen->release->operation.order == PTX_ORDER_WEAK)
    return arena_printf(arena, "%s by the plain store at line %u, which releases nothing", text,
                        released_at);
  const char *release =
      arena_printf(arena, "before the %s at line %u", is_lock ? "release" : "write", released_at);
  const char *acquire =
      arena_printf(arena, "after the %s at line %u", is_lock ? "acquire" : "read", acquired_at);
  bool lacks_both = race->lacks_release && race->lacks_acquire;
  return arena_printf(arena, "%s with no fence %s%s%s%s", text,
                      race->is_fence_narrow ? "of a wide enough scope " : "",
                      race->lacks_release ? release : acquire, lacks_both ? ", and none " : "",
                      lacks_both ? acquire : "");
}

static const char *describe_gap(Arena *arena, const SeenRace *seen) {
  const Race *race = &seen->race;
  if (has_own_rule(seen))
    return cause_words[race->cause].fault;
  if (race->cause == CAUSE_FENCES)
    return describe_fences(arena, seen);
  if (race->cause == CAUSE_RELEASED_TOO_EARLY)
    return arena_printf(
        arena, "%s of %s let the other side go at line %u with no barrier before it to wait for %s",
        describe_thread(arena, seen, 0, race->release), describe_block(arena, seen, 0),
        place_of_probe(seen->release).line, describe_thread(arena, seen, 0, race->first));
  if (race->cause == CAUSE_NARROW_ATOMICS)
    return "the scope of one of the two leaves out the other's thread";
  if (race->first.grid != race->second.grid)
    return "no stream order, event or wait of the host lies between the two launches";
  if (race->first.block != race->second.block)
    return "no release and acquire lies between the two blocks";
  return race->first.thread / WARP_SIZE == race->second.thread / WARP_SIZE
             ? "no __syncwarp() or barrier lies between the two lanes"
             : "no barrier lies between the two threads";
}

static const char *describe_doubt(const SeenRace *seen) {
  if (seen->launches[0]->is_tainted || seen->launches[1]->is_tainted)
    return "; but its input may come from work that the simulator could not run";
  if (seen->first->may_be_speculated || seen->second->may_be_speculated)
    return "; but the value is not always used, so nvcc may have moved the read out of its "
           "condition";
  return seen->race.is_doubtful
             ? "; but something that the log does not show may order them (the host, a graph's "
               "other nodes, an unknown instruction, or a flag outside the sample)"
             : "";
}

const char *describe_race(Arena *arena, const SeenRace *seen, const Finding *finding) {
  const Race *race = &seen->race;
  const char *other_launch = race->first.grid == race->second.grid
                                 ? ""
                                 : arena_printf(arena, " of another launch, %s,",
                                                describe_launch(arena, seen->launches[1]));
  return arena_printf(
      arena, "%s of %s of %s %s %s at %s, and %s of %s%s %s it at %s; %s%s",
      describe_thread(arena, seen, 0, race->first), describe_block(arena, seen, 0),
      describe_launch(arena, seen->launches[0]), verb_of(seen->first),
      describe_memory(arena, seen, finding), describe_line(arena, place_of_probe(seen->first)),
      describe_thread(arena, seen, 1, race->second), describe_block(arena, seen, 1), other_launch,
      verb_of(seen->second), describe_line(arena, place_of_probe(seen->second)),
      describe_gap(arena, seen), describe_doubt(seen));
}

// NULL unless it is one that gives order.
static const char *name_of_sync(const PtxInstruction *instruction) {
  if (instruction->collective == PTX_WARP_BARRIER)
    return "a barrier of the warp";
  if (instruction->class == PTX_BARRIER)
    return instruction->scope == PTX_SCOPE_CTA ? "a barrier of the block"
                                               : "a barrier of the cluster";
  if (instruction->class == PTX_FENCE)
    return "a fence";
  if (instruction->class == PTX_MBARRIER)
    return instruction->effects & PTX_WAITS ? "a wait on an mbarrier" : "a use of an mbarrier";
  if (instruction->class == PTX_ATOMIC)
    return "an atomic";
  return instruction->class == PTX_LOAD && instruction->order != PTX_ORDER_WEAK ? "a read of a flag"
                                                                                : NULL;
}

// Those that stand nearest to the access in the compiled code.
static void add_steps(Arena *arena, const Probe *probe, Note access, Participant *participant) {
  enum { NEAREST = 2 };
  const PtxFunction *function = &probe->plan->ptx.functions.items[probe->function];
  const PtxStatement *first = probe->statement,
                     *end = function->statements.items + function->statements.count;
  for (unsigned found = 0; found < NEAREST && first > function->statements.items;)
    found += name_of_sync(&(--first)->instruction) != NULL;
  unsigned later = 0;
  for (const PtxStatement *each = first; each < end && later < NEAREST; each++) {
    Note step = {source_place(probe->plan, each->location), name_of_sync(&each->instruction)};
    if (each == probe->statement) {
      participant->focus = participant->steps.count;
      step = access;
    }
    if (step.message && step.at.file)
      PUSH(arena, participant->steps, step);
    later += step.message && each > probe->statement;
  }
}

Account account_of_race(Arena *arena, const SeenRace *seen, const Finding *finding) {
  if (!place_of_probe(seen->first).file || !place_of_probe(seen->second).file)
    return (Account){0};
  const char *gap = describe_gap(arena, seen);
  Account account = {describe_race(arena, seen, finding),
                     arena_printf(arena, "%s%s", gap, describe_doubt(seen)), .edge = gap};
  for (unsigned side = 0; side < COUNT_OF(seen->launches); side++) {
    const Probe *probe = side ? seen->second : seen->first;
    Participant participant = {
        .name = arena_printf(
            arena, "%s of %s of %s",
            describe_thread(arena, seen, side, side ? seen->race.second : seen->race.first),
            describe_block(arena, seen, side), describe_launch(arena, seen->launches[side]))};
    add_steps(arena, probe,
              (Note){place_of_probe(probe), arena_printf(arena, "%s %s", verb_of(probe),
                                                         describe_memory(arena, seen, finding))},
              &participant);
    PUSH(arena, account.participants, participant);
  }
  return account;
}
