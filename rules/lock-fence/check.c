// Shared data under a lock needs a fence on every path from the acquire to it, and from it to the
// release. When a leader holds the lock for its block, barriers must carry both fences to the rest.
#include "analyzer/facts/paths.h"
#include "analyzer/facts/sharing.h"
#include "rules/rules.h"

typedef enum {
  NO_ACQUIRE_FENCE = 1 << 0,
  NO_RELEASE_FENCE = 1 << 1,
  PLAIN_UNLOCK = 1 << 2,
  LEADER_LEAVES_EARLY = 1 << 3,
  FOLLOWERS_ENTER_EARLY = 1 << 4,
} Fault;

// Looks for a path to `goal`, or with no goal to a release, that meets nothing which orders it.
typedef struct {
  const Lock *lock;
  const Value *goal;
  const Value *release; // If set, the other releases are no goal.
  Scope fence;          // The narrowest that will do; SCOPE_THREAD when looking for a barrier.
  Scope barrier;
  const Value *reached, *narrow_fence;
} OpenPath;

static bool orders(OpenPath *gap, const Value *instruction) {
  if (instruction->op == OP_UNKNOWN || instruction->op == OP_CALL)
    return true;
  if (gap->fence == SCOPE_THREAD)
    return (instruction->op == OP_BARRIER && instruction->scope >= gap->barrier) ||
           (instruction->op == OP_COLLECTIVE && instruction->number != COLLECTIVE_ACTIVE_MASK &&
            gap->barrier == SCOPE_WARP);
  bool has_direction = gap->goal ? acquires(instruction->order) : releases(instruction->order);
  if (instruction->op == OP_BARRIER)
    return instruction->scope >= gap->fence;
  // An ordered operation on the lock's own word serves as the fence.
  bool is_on_word = is_access(instruction) &&
                    may_alias(instruction->operands[0], gap->lock->acquire->operands[0]);
  if (!has_direction || (instruction->op != OP_FENCE && !is_on_word))
    return false;
  if (instruction->scope < gap->fence && instruction->scope != SCOPE_THREAD)
    gap->narrow_fence = instruction;
  return instruction->scope >= gap->fence;
}

static bool visit_gap(Walk *walk, Value *instruction, const Fact *facts) {
  (void)facts;
  OpenPath *gap = walk->data;
  if (gap->reached || orders(gap, instruction))
    return false;
  bool is_release = is_release_of(gap->lock, instruction);
  if (gap->goal ? instruction == gap->goal
                : is_release && (!gap->release || instruction == gap->release))
    gap->reached = instruction;
  return !is_release && !gap->reached && (gap->goal || instruction != gap->lock->acquire);
}

static const Value *find_gap(const Subject *subject, OpenPath *gap, const GuardedAccess *guarded) {
  Walk walk = {.subject = subject,
               .visit = visit_gap,
               .data = gap,
               .changes_thread = guarded->followers != SCOPE_THREAD && gap->fence != SCOPE_THREAD};
  if (!gap->goal)
    walk_after(&walk, guarded->access, facts_at(subject, guarded->access->block));
  else if (!orders(gap, gap->lock->acquire))
    walk_after(&walk, gap->lock->acquire, holder_facts(subject, gap->lock));
  return gap->reached;
}

typedef struct {
  unsigned faults;
  const Value *release, *narrow_fence;
} Diagnosis;

static bool is_plain_store(const Value *release) {
  return release->op == OP_STORE && release->order == ORDER_WEAK &&
         !(release->access & (ACCESS_UNTYPED | ACCESS_BYPASSES_L1));
}

static bool all_threads_acquire(const Lock *lock, const GuardedAccess *guarded) {
  return lock->wait &&
         (lock->wait->is_voted || dominates(lock->acquire->block, guarded->access->block));
}

static Diagnosis diagnose(Subject *subject, const Lock *lock, const GuardedAccess *guarded,
                          Scope scope) {
  OpenPath entry = {.lock = lock, .goal = guarded->access, .fence = scope},
           exit = {.lock = lock, .fence = scope};
  Diagnosis diagnosis = {.release = find_gap(subject, &exit, guarded)};
  diagnosis.faults = (diagnosis.release ? NO_RELEASE_FENCE : 0U) |
                     (find_gap(subject, &entry, guarded) ? NO_ACQUIRE_FENCE : 0U);
  if (guarded->needs_no_fence)
    diagnosis = (Diagnosis){0};
  diagnosis.narrow_fence = guarded->needs_no_fence               ? NULL
                           : entry.reached && entry.narrow_fence ? entry.narrow_fence
                           : exit.reached                        ? exit.narrow_fence
                                                                 : NULL;
  if (guarded->followers > (subject->is_always_lockstep ? SCOPE_WARP : SCOPE_THREAD)) {
    OpenPath leaving = {.lock = lock, .barrier = guarded->followers};
    OpenPath entering = {.lock = lock, .goal = guarded->access, .barrier = guarded->followers};
    if (find_gap(subject, &leaving, guarded)) {
      diagnosis.faults |= LEADER_LEAVES_EARLY;
      diagnosis.release = leaving.reached;
    }
    if (!all_threads_acquire(lock, guarded) && find_gap(subject, &entering, guarded))
      diagnosis.faults |= FOLLOWERS_ENTER_EARLY;
  }
  EACH (release, lock->releases) {
    if (!is_plain_store(*release) || guarded->needs_no_fence)
      continue;
    diagnosis.faults |= PLAIN_UNLOCK;
    diagnosis.release = diagnosis.release ? diagnosis.release : *release;
  }
  return diagnosis;
}

static const char *describe(Check *check, const Diagnosis *diagnosis) {

  unsigned missing = diagnosis->faults & (NO_ACQUIRE_FENCE | NO_RELEASE_FENCE);
  if (diagnosis->faults & LEADER_LEAVES_EARLY)
    return "one thread releases with no barrier before it, while the others may still be here";
  if (diagnosis->faults & FOLLOWERS_ENTER_EARLY)
    return "one thread takes with no barrier after it, so the others do not wait for it";
  if (!missing)
    return "is released by a plain store, which the compiler may move or drop";
  return arena_printf(check->arena, "has no %sfence %s%s",
                      diagnosis->narrow_fence ? "device-wide " : "",
                      missing == NO_ACQUIRE_FENCE   ? "after the acquire"
                      : missing == NO_RELEASE_FENCE ? "before the release"
                                                    : "after the acquire or before the release",
                      diagnosis->faults & PLAIN_UNLOCK ? ", and is released by a plain store" : "");
}

static const char *remedy(Check *check, const Diagnosis *diagnosis, Scope scope) {
  static const char *const places[] = {"", "after the acquire", "before the release",
                                       "after the acquire and before the release"};
  unsigned missing = diagnosis->faults & (NO_ACQUIRE_FENCE | NO_RELEASE_FENCE);
  const char *fence = scope == SCOPE_BLOCK ? "__threadfence_block()" : "__threadfence()";
  if (diagnosis->faults & (LEADER_LEAVES_EARLY | FOLLOWERS_ENTER_EARLY))
    return arena_printf(check->arena,
                        "keep this order: acquire, %s, barrier, work, barrier, %s, release", fence,
                        fence);
  if (!missing)
    return "release it with atomicExch";
  return arena_printf(check->arena, "put %s %s%s", fence, places[missing],
                      diagnosis->faults & PLAIN_UNLOCK ? ", and release it with atomicExch" : "");
}

typedef struct {
  VEC(const GuardedAccess *) accesses;
  const GuardedAccess *chief;
  Diagnosis diagnosis;
  bool needs_other_launch; // With this launch's one block, the fences that it has are enough.
} Faults;

static bool is_plain(const Value *access) {
  return access->order == ORDER_WEAK &&
         !(access->access & (ACCESS_VOLATILE | ACCESS_BYPASSES_L1 | ACCESS_UNTYPED));
}

static int rank_of(const Value *access) {
  return is_plain(access) * 2 + is_write(access);
}

static Faults find_faults(Subject *subject, const Lock *lock, GuardedAccesses guarded) {
  Faults faults = {.needs_other_launch = has_one_block(subject->shape)};
  EACH (each, guarded) {
    Diagnosis diagnosis = diagnose(subject, lock, each, each->scope);
    if (!diagnosis.faults)
      continue;
    faults.needs_other_launch =
        faults.needs_other_launch && !diagnose(subject, lock, each, SCOPE_BLOCK).faults;
    PUSH(subject->graph->arena, faults.accesses, each);
    if (!faults.chief || rank_of(each->access) > rank_of(faults.chief->access))
      faults.chief = each;
    faults.diagnosis.faults |= diagnosis.faults;
    faults.diagnosis.release =
        faults.diagnosis.release ? faults.diagnosis.release : diagnosis.release;
    faults.diagnosis.narrow_fence =
        faults.diagnosis.narrow_fence ? faults.diagnosis.narrow_fence : diagnosis.narrow_fence;
  }
  return faults;
}

static const char *verb(const Value *access) {
  return is_write(access) ? "written" : "read";
}

// The verifier has to watch the other side of a race too, which may be in a section that is fenced.
static void add_rivals(Check *check, Finding *finding, const Faults *faults) {
  EACH (each, faults->accesses) {
    EACH (rival, (*each)->rivals) {
      bool is_new = true;
      spend(check->subject->graph, finding->sites.count);
      EACH (site, finding->sites)
        is_new = is_new &&
                 (site->at.line != rival->line || site->at.file != rival->file ||
                  site->callers.count || site->role == SITE_ACQUIRE || site->role == SITE_RELEASE);
      if (is_new)
        PUSH(check->arena, finding->sites, (Site){.role = SITE_RIVAL, .at = *rival});
    }
  }
}

static EditIntent fence_closing(Arena *arena, const OpenPath *gap, const Value *access) {
  const Wait *wait = gap->lock->wait;
  bool follows_wait = wait && !loop_holds(wait->loop, access->block);
  Place acquired = follows_wait ? wait->loop->header->loop_place : gap->lock->acquire->place;
  EditIntent *insertion = NEW(arena, EditIntent);
  *insertion = (EditIntent){gap->goal ? INSERT_AFTER : INSERT_BEFORE,
                            user_place(gap->goal ? acquired : gap->reached->place), access->place,
                            .text = gap->fence == SCOPE_BLOCK ? "__threadfence_block();"
                                                              : "__threadfence();"};
  if (!gap->narrow_fence)
    return *insertion;
  return (EditIntent){REPLACE_CALL, gap->narrow_fence->place, .text = "__threadfence()",
                      .callee = "__threadfence_block", .otherwise = insertion};
}

// Where a leader holds the lock for others, the barriers need the author's judgement.
static void propose_edits(Check *check, const Lock *lock, const Faults *faults) {
  const Subject *subject = check->subject;
  bool is_safe = !(faults->diagnosis.faults & (LEADER_LEAVES_EARLY | FOLLOWERS_ENTER_EARLY));
  Scope scope = SCOPE_BLOCK;
  EACH (each, faults->accesses) {
    scope = (*each)->scope > scope ? (*each)->scope : scope;
    // No fence refreshes the read-only cache.
    is_safe &= !((*each)->access->access & ACCESS_NON_COHERENT);
  }
  // No fence mends a lock whose own operations are too narrow.
  is_safe &= lock->acquire->scope >= scope || !is_atomic_access(lock->acquire);
  for (size_t i = 0; is_safe && i <= lock->releases.count; i++) {
    const Value *release = i ? lock->releases.items[i - 1] : NULL;
    EACH (each, faults->accesses) {
      OpenPath gap = {.lock = lock,
                      .goal = release ? NULL : (*each)->access,
                      .release = release,
                      .fence = scope};
      if (!find_gap(subject, &gap, *each))
        continue;
      propose_edit(check, fence_closing(subject->graph->arena, &gap, (*each)->access));
      break;
    }
    if (release && is_plain_store(release))
      propose_edit(check, (EditIntent){STORE_ATOMICALLY, .place = release->place});
  }
}

static void report_faults(Check *check, const Lock *lock, const Faults *faults) {
  const Value *chief = faults->chief->access, *narrow_fence = faults->diagnosis.narrow_fence;
  const char *lock_name = name_of(check->arena, lock->acquire->operands[0]);
  bool is_latent = faults->needs_other_launch || check->subject->starts_one_thread_once;
  Finding *finding =
      report(check,
             is_latent         ? SEVERITY_NOTE
             : is_plain(chief) ? SEVERITY_ERROR
                               : SEVERITY_WARNING,
             span_for(chief->place), "%s is %s under lock '%s', which %s; %s",
             quoted_name(check, chief), verb(chief), lock_name, describe(check, &faults->diagnosis),
             is_latent ? "that will matter once a second block or stream takes the lock"
                       : "the next holder may see stale data");
  claim(check, lock->acquire);
  add_note(check, finding, span_for(lock->acquire->place), "the lock is taken here");
  add_site(check, finding, SITE_ACQUIRE, lock->acquire->place, lock_name);
  if (narrow_fence)
    add_note(check, finding, span_for(narrow_fence->place),
             "this orders memory only within the block");
  EACH (each, faults->accesses) {
    const Value *access = (*each)->access;
    claim(check, access);
    add_note(check, finding, span_for(access->place), "%s is %s under it too",
             quoted_name(check, access), verb(access));
    add_access_site(check, finding, SITE_ACCESS, access);
  }
  EACH (release, lock->releases) {
    claim(check, *release);
    add_note(check, finding, span_for((*release)->place), "it is released here");
    add_site(check, finding, SITE_RELEASE, (*release)->place, lock_name);
  }
  add_rivals(check, finding, faults);
  add_call_notes(check, finding);
  finding->fix = remedy(check, &faults->diagnosis, faults->chief->scope);
  propose_edits(check, lock, faults);
}

void check_lock_fence(Check *check) {
  EACH (lock, check->subject->locks) {
    if (is_in_library_code(lock->wait ? lock->wait->loop->header->loop_place
                                      : lock->acquire->place))
      continue;
    Faults faults = find_faults(check->subject, lock, find_guarded_accesses(check->subject, lock));
    if (faults.chief)
      report_faults(check, lock, &faults);
  }
}
