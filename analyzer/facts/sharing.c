#include "analyzer/facts/sharing.h"

#include "analyzer/facts/samples.h"

#include <string.h>

static bool comes_before(const Graph *graph, const Value *a, const Value *b) {
  return a->block == b->block ? a->position < b->position
                              : reaches_forward(graph, a->block, b->block);
}

static bool precedes_a_release(const Subject *subject, const Lock *lock, const Value *instruction) {
  EACH (release, lock->releases)
    if (comes_before(subject->graph, instruction, *release))
      return true;
  return false;
}

static bool follows_a_release(const Subject *subject, const Lock *lock, const Value *instruction) {
  EACH (release, lock->releases)
    if (comes_before(subject->graph, *release, instruction))
      return true;
  return false;
}

static LaneMask lanes_running(const WarpSample *sample, const Value *access) {
  return sample->footprints[access->id] ? sample->footprints[access->id]->lanes : 0;
}

static bool block_acquires(Subject *subject, const Lock *lock, const WarpSample *member) {
  EACH (sample, threads_of(subject)->samples)
    if (sample->world == member->world && sample->block == member->block &&
        lanes_running(sample, lock->acquire))
      return true;
  return false;
}

static bool has_rivals_in_block(Subject *subject, const Lock *lock) {
  const WarpSample *previous = NULL;
  EACH (sample, threads_of(subject)->samples) {
    LaneMask lanes = lanes_running(sample, lock->acquire);
    if (lanes & (lanes - 1) ||
        (lanes && previous && previous->world == sample->world && previous->block == sample->block))
      return true;
    previous = lanes ? sample : previous;
  }
  return !previous || !subject->root->is_kernel ||
         space_of(subject, lock->acquire->operands[0]) == SPACE_SHARED;
}

static Scope find_followers(Subject *subject, const Lock *lock, const Value *access) {
  Scope followers = SCOPE_THREAD;
  EACH (sample, threads_of(subject)->samples) {
    LaneMask leaders = 0;
    EACH (release, lock->releases)
      leaders |= lanes_running(sample, *release);
    if (!(lanes_running(sample, access) & ~leaders) || !block_acquires(subject, lock, sample))
      continue;
    if (!leaders)
      return SCOPE_BLOCK;
    followers = SCOPE_WARP;
  }
  return followers;
}

Values accesses_under(Subject *subject, const Lock *lock) {
  Arena *arena = subject->graph->arena;
  Values accesses = {0};
  Map listed = {0};
  const Value *barrier = NULL;
  spend(subject->graph, subject->graph->values.count);
  EACH (each, lock->section) {
    if ((*each)->op == OP_BARRIER && !barrier)
      barrier = *each;
    *map_slot(arena, &listed, each, sizeof *each) = *each;
    if (is_access(*each) && precedes_a_release(subject, lock, *each))
      PUSH(arena, accesses, *each);
  }
  EACH_INSTR (each, subject->graph)
    if (barrier && is_access(*each) && !map_get(&listed, each, sizeof *each) &&
        comes_before(subject->graph, barrier, *each) && precedes_a_release(subject, lock, *each) &&
        !follows_a_release(subject, lock, *each) && !is_release_of(lock, *each))
      PUSH(arena, accesses, *each);
  return accesses;
}

typedef struct {
  unsigned block, thread;
  bool has_other_threads, has_other_blocks;
} Users;

// The widest distance between two threads that make the two accesses at one address.
static Scope sampled_distance(Subject *subject, const Value *first, const Value *second) {
  spend(subject->graph, threads_of(subject)->samples.count * WARP_SIZE * 8);
  Arena scratch = {0};
  Map users_by_address = {0};
  Scope distance = SCOPE_THREAD;
  const Value *accesses[] = {first, second};
  for (size_t pass = 0; pass < COUNT_OF(accesses); pass++) {
    EACH (sample, threads_of(subject)->samples) {
      const SampledBytes *footprint =
          sample->world == ROOMY_WORLD ? sample->footprints[accesses[pass]->id] : NULL;
      for (unsigned lane = 0; footprint && lane < WARP_SIZE; lane++) {
        if (!has_lane(footprint->lanes, lane))
          continue;
        unsigned thread = sample->warp * WARP_SIZE + lane;
        Users **slot = (Users **)map_slot(&scratch, &users_by_address, &footprint->addresses[lane],
                                          sizeof(uint32_t));
        if (!*slot && !pass) {
          *slot = NEW(&scratch, Users);
          **slot = (Users){.block = sample->block, .thread = thread};
        }
        Users *users = *slot;
        if (users && !pass) {
          users->has_other_blocks |= users->block != sample->block;
          users->has_other_threads |= users->thread != thread;
        } else if (users && (users->has_other_blocks || users->block != sample->block)) {
          distance = SCOPE_DEVICE;
        } else if (distance == SCOPE_THREAD &&
                   ((users && (users->has_other_threads || users->thread != thread)) ||
                    has_lane(footprint->anywhere, lane))) {
          distance = SCOPE_BLOCK;
        }
      }
    }
  }
  arena_free(&scratch);
  return distance;
}

static bool is_sampled(Subject *subject, const Value *access) {
  EACH (sample, threads_of(subject)->samples)
    if (sample->world == ROOMY_WORLD && lanes_running(sample, access))
      return true;
  return false;
}

// Samples see a few blocks of one launch. An address that ignores the block is also met by the
// blocks of another launch, and one that repeats by blocks that were not sampled.
static Scope distance_between(Subject *subject, const Value *first, const Value *second,
                              bool is_for_whole_block) {
  unsigned varies = first->operands[0]->varies | second->operands[0]->varies;
  Scope distance = sampled_distance(subject, first, second);
  if (space_of(subject, first->operands[0]) == SPACE_SHARED)
    return distance != SCOPE_THREAD || (!is_sampled(subject, first) && !(varies & VARIES_BY_THREAD))
               ? SCOPE_BLOCK
               : SCOPE_THREAD;
  bool ignores_block =
      !(varies & VARIES_BY_BLOCK) &&
      (distance != SCOPE_THREAD || is_for_whole_block || !(varies & VARIES_BY_THREAD));
  return ignores_block || varies & VARIES_WITH_REPEATS ? SCOPE_DEVICE : distance;
}

static Scope narrower(Scope a, Scope b) {
  return a < b ? a : b;
}

static Scope reach_of_lock(Subject *subject, const Lock *lock) {
  const Value *acquire = lock->acquire;
  // A function that no kernel calls may be meant for shared memory, and then its scopes say so.
  Space space = space_of(subject, acquire->operands[0]);
  if (space == SPACE_UNKNOWN && !subject->root->is_kernel)
    return SCOPE_BLOCK;
  if (!subject->shape && acquire->scope <= SCOPE_BLOCK && acquire->order != ORDER_WEAK)
    return SCOPE_BLOCK;
  Scope distance = distance_between(subject, acquire, acquire, true);
  // A word of the thread's own, in a chain of hand-offs, is released by another.
  EACH (write, subject->writes)
    if (distance != SCOPE_DEVICE && may_alias((*write)->operands[0], acquire->operands[0])) {
      Scope to_writer = distance_between(subject, acquire, *write, true);
      distance = to_writer > distance ? to_writer : distance;
    }
  return distance;
}

static bool is_lock_word(const Subject *subject, const Value *access) {
  EACH (lock, subject->locks)
    if (lock->acquire == access || is_release_of(lock, access) ||
        same_value(lock->acquire->operands[0], access->operands[0]))
      return true;
  EACH (wait, subject->waits)
    EACH (poll, wait->polls)
      if (poll->read == access && !is_weak_read(access))
        return true;
  return false;
}

static bool is_data(const Subject *subject, const Value *access) {
  return access->op != OP_ATOMIC &&
         (access->order == ORDER_WEAK || access->access & ACCESS_VOLATILE) &&
         !is_lock_word(subject, access);
}

// What memory is known by in every kernel: its field, or else its variable. NULL if it has neither.
// What a pointer leads to is not the pointer.
static const char *common_name(Arena *arena, const Value *address) {
  bool is_pointee = false;
  for (; address->op == OP_ELEMENT || address->op == OP_OFFSET || address->op == OP_LOAD;
       address = address->operands[0])
    is_pointee |= address->op == OP_LOAD;
  const char *name = address->op == OP_FIELD || address->op == OP_MEMBER
                         ? address->operands[1]->name
                     : address->op == OP_GLOBAL && address->variable->space != SPACE_SHARED
                         ? address->variable->name
                         : NULL;
  return name && (is_pointee || address->op == OP_MEMBER) ? arena_printf(arena, "*%s", name) : name;
}

static const char *guard_key(Arena *arena, const Lock *lock, const Value *access) {
  const char *word = common_name(arena, lock->acquire->operands[0]),
             *data = common_name(arena, access->operands[0]);
  return word && data ? arena_printf(arena, "%s %s", word, data) : NULL;
}

void note_locked_writes(Arena *arena, const Subject *subject, Map *locked_writes) {
  EACH (lock, subject->locks) {
    EACH (write, lock->section) {
      const char *key = (*write)->op == OP_STORE ? guard_key(arena, lock, *write) : NULL;
      if (key)
        *map_slot(arena, locked_writes, key, strlen(key)) =
            (void *)user_place((*write)->place).span;
    }
  }
}

static const Span *write_by_other_kernel(const Subject *subject, const Lock *lock,
                                         const Value *read) {
  const char *key = guard_key(subject->graph->arena, lock, read);
  return key && !is_written(subject, read->operands[0])
             ? map_get(subject->locked_writes, key, strlen(key))
             : NULL;
}

GuardedAccesses find_guarded_accesses(Subject *subject, const Lock *lock) {
  Arena *arena = subject->graph->arena;
  GuardedAccesses guarded = {0};
  Scope reach = reach_of_lock(subject, lock);
  Values own = accesses_under(subject, lock), rivals = {0};
  EACH (other, subject->locks) {
    if (!may_alias(other->acquire->operands[0], lock->acquire->operands[0]))
      continue;
    Values accesses = other == lock ? own : accesses_under(subject, other);
    EACH (access, accesses)
      if (!is_lock_word(subject, *access))
        PUSH(arena, rivals, *access);
  }
  EACH (access, own) {
    // An atomic store needs no fence, but the next holder's must not overtake it.
    bool is_atomic_store =
        (*access)->op == OP_STORE && !is_data(subject, *access) && !is_lock_word(subject, *access);
    if (reach == SCOPE_THREAD || !(is_atomic_store || is_data(subject, *access)))
      continue;
    GuardedAccess entry = {.access = *access,
                           .followers = find_followers(subject, lock, *access),
                           .needs_no_fence = is_atomic_store};
    spend(subject->graph, rivals.count);
    const Span *elsewhere = write_by_other_kernel(subject, lock, *access);
    if (elsewhere) {
      entry.scope = reach;
      PUSH(arena, entry.rivals, *elsewhere);
    }
    EACH (rival, rivals) {
      if ((!is_write(*access) && !is_write(*rival)) ||
          !may_alias((*access)->operands[0], (*rival)->operands[0]))
        continue;
      PUSH(arena, entry.rivals, *user_place((*rival)->place).span);
      if (entry.scope >= reach)
        continue;
      Scope distance = narrower(
          reach, distance_between(subject, *access, *rival, entry.followers != SCOPE_THREAD));
      entry.scope = distance > entry.scope ? distance : entry.scope;
    }
    // What one block shares under a lock that it takes as a whole is a matter for its barriers.
    bool stays_in_group = entry.scope == SCOPE_BLOCK &&
                          (entry.followers == SCOPE_BLOCK || !has_rivals_in_block(subject, lock));
    if (entry.scope != SCOPE_THREAD && !stays_in_group)
      PUSH(arena, guarded, entry);
  }
  return guarded;
}
