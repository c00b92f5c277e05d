// The race detector's rules, one short trace each.
#include "common/order/detector.h"
#include "tests/ptx/testing.h"

enum { DATA = 0x1000, MORE_DATA = 0x2000, FLAG = 0x3000, OTHER_FLAG = 0x4000 };
enum { AMPLE_MEMORY = 64 << 20 };

#define WARP PTX_SCOPE_NONE
#define BLOCK PTX_SCOPE_CTA
#define CLUSTER PTX_SCOPE_CLUSTER
#define GPU PTX_SCOPE_GPU
#define SYSTEM PTX_SCOPE_SYS

// An event with only the thread's own fields set.
typedef Event Thread;

static Detector *detector;
static uint16_t last_value;
// Relative to `own`: in its warp, in its block, in its cluster, in its grid, and in another grid.
static Thread own, lane, warp, peer, far, stranger;

static uint32_t new_grid(unsigned cluster_size) {
  return add_grid(detector, (GridTraits){.cluster_size = cluster_size, .has_narrow_scopes = true});
}

static void start_with(size_t memory_limit, unsigned cluster_size) {
  if (detector)
    free_detector(detector);
  detector = new_detector(memory_limit);
  own = lane = warp = peer = far = (Thread){.grid = new_grid(cluster_size)};
  lane.thread = 31;
  warp.thread = 32;
  peer.block = 1;
  far.block = 2;
  stranger = (Thread){.grid = new_grid(cluster_size)};
}

static void start(void) {
  start_with(AMPLE_MEMORY, 2);
}

static uint32_t run(Thread thread, uint32_t operation, uint64_t address) {
  thread.operation = operation;
  thread.address = address;
  thread.value = thread.value ? thread.value : ++last_value;
  add_event(detector, &thread);
  return operation;
}

// Each of these is an operation of its own, and returns its number.
static uint32_t act(Thread thread, Operation operation, uint64_t address) {
  return run(thread, add_operation(detector, operation), address);
}

static uint32_t load(Thread thread, uint64_t address) {
  return act(thread, (Operation){ACTION_READ, .size = 4}, address);
}

static uint32_t store(Thread thread, uint64_t address) {
  return act(thread, (Operation){ACTION_WRITE, .size = 4}, address);
}

static uint32_t store_value(Thread thread, uint64_t address, uint16_t value) {
  thread.value = value;
  return store(thread, address);
}

static uint32_t strong(Thread thread, Action action, PtxOrder order, PtxScope scope,
                       uint64_t address) {
  return act(thread, (Operation){action, order, scope, .size = 4}, address);
}

static uint32_t relaxed(Thread thread, Action action, uint64_t address, unsigned roles) {
  return act(thread, (Operation){action, PTX_ORDER_RELAXED, GPU, 4, .roles = roles}, address);
}

static void release(Thread thread, PtxScope scope, uint64_t address) {
  strong(thread, ACTION_WRITE, PTX_ORDER_RELEASE, scope, address);
}

static void acquire(Thread thread, PtxScope scope, uint64_t address) {
  strong(thread, ACTION_READ, PTX_ORDER_ACQUIRE, scope, address);
}

static void fence(Thread thread, PtxScope scope) {
  act(thread, (Operation){ACTION_FENCE, PTX_ORDER_SC, .scope = scope}, 0);
}

static uint32_t take(Thread thread) {
  relaxed(thread, ACTION_UPDATE, FLAG, ROLE_ACQUIRE);
  return relaxed(thread, ACTION_RESULT, FLAG, ROLE_ACQUIRE);
}

static uint32_t give(Thread thread) {
  return relaxed(thread, ACTION_UPDATE, FLAG, ROLE_RELEASE);
}

static void arrive(Thread thread, PtxScope scope, uint64_t barrier) {
  thread.operation =
      add_operation(detector, (Operation){ACTION_ARRIVE, PTX_ORDER_ACQ_REL, .scope = scope});
  thread.address = barrier;
  add_event(detector, &thread);
}

static void depart(Thread thread, PtxScope scope, uint64_t barrier) {
  act(thread, (Operation){ACTION_DEPART, PTX_ORDER_ACQ_REL, .scope = scope}, barrier);
}

static void unknown(Thread thread) {
  act(thread, (Operation){.action = ACTION_UNKNOWN}, 0);
}

static void pass_block_barrier(void) {
  own.block_barriers = lane.block_barriers = ++warp.block_barriers;
}

#define assert_races(expected) assert_int_equal(races_so_far(detector).count, expected)

static Race only_race(void) {
  assert_races(1);
  return races_so_far(detector).items[0];
}

// Accesses.

TEST(a_race_names_both_accesses) {
  uint32_t first = store(warp, DATA), second = load(far, DATA);
  Race race = only_race();
  assert_memory_equal(&race.first, (&(Party){first, own.grid, 0, 32}), sizeof(Party));
  assert_memory_equal(&race.second, (&(Party){second, own.grid, 2, 0}), sizeof(Party));
  assert_int_equal(race.address, DATA);
  assert_int_equal(race.cause, CAUSE_NO_HAND_OFF);
  assert_false(race.is_doubtful);
}

TEST(reads_and_program_order_are_no_race) {
  load(own, DATA);
  load(far, DATA);
  store(own, MORE_DATA);
  load(own, MORE_DATA);
  store(own, MORE_DATA);
  assert_races(0);
}

TEST(a_pair_of_operations_is_reported_once) {
  uint32_t operation = store(own, DATA);
  run(lane, operation, DATA);
  run(own, operation, MORE_DATA);
  run(far, operation, MORE_DATA);
  assert_races(1);
}

TEST(only_bytes_that_overlap_race) {
  act(own, (Operation){ACTION_WRITE, .size = 1}, DATA + 29);
  act(lane, (Operation){ACTION_WRITE, .size = 2}, DATA + 30);
  act(far, (Operation){ACTION_READ, .size = 1}, DATA + 28);
  assert_races(0);
  act(own, (Operation){ACTION_READ, .size = 32}, DATA);
  assert_int_equal(only_race().first.thread, lane.thread);
}

TEST(shared_memory_belongs_to_a_cluster) {
  arrive(own, CLUSTER, 1);
  depart(peer, CLUSTER, 1);
  store(own, SHARED_ADDRESS | DATA);
  store(far, SHARED_ADDRESS | DATA);
  store(stranger, SHARED_ADDRESS | DATA);
  store(lane, DATA);
  assert_races(0);
  load(peer, SHARED_ADDRESS | DATA);
  assert_races(1);
}

TEST(atomics_race_only_where_a_scope_is_too_narrow) {
  strong(own, ACTION_UPDATE, PTX_ORDER_RELAXED, BLOCK, FLAG);
  strong(warp, ACTION_UPDATE, PTX_ORDER_RELAXED, GPU, FLAG);
  assert_races(0);
  strong(far, ACTION_UPDATE, PTX_ORDER_RELAXED, GPU, FLAG);
  assert_int_equal(only_race().cause, CAUSE_NARROW_ATOMICS);
}

TEST(an_atomic_races_with_a_plain_store) {
  store(own, FLAG);
  relaxed(far, ACTION_RESULT, FLAG, 0);
  assert_races(0);
  relaxed(far, ACTION_UPDATE, FLAG, 0);
  assert_races(1);
}

TEST(an_operation_of_no_bytes_only_synchronises) {
  store(warp, FLAG);
  store(own, DATA);
  act(own, (Operation){ACTION_UPDATE, PTX_ORDER_RELEASE, .scope = BLOCK}, FLAG);
  act(lane, (Operation){ACTION_READ, PTX_ORDER_ACQUIRE, .scope = BLOCK}, FLAG);
  load(lane, DATA);
  assert_races(0);
}

// Release and acquire.

TEST(a_release_covers_only_what_came_before) {
  store(own, DATA);
  release(own, GPU, FLAG);
  uint32_t late = store(own, MORE_DATA);
  acquire(far, GPU, FLAG);
  load(far, DATA);
  load(far, MORE_DATA);
  assert_int_equal(only_race().first.operation, late);
}

TEST(order_is_transitive) {
  store(own, DATA);
  release(own, BLOCK, SHARED_ADDRESS | FLAG);
  acquire(warp, BLOCK, SHARED_ADDRESS | FLAG);
  release(warp, GPU, OTHER_FLAG);
  acquire(stranger, SYSTEM, OTHER_FLAG);
  load(stranger, DATA);
  assert_races(0);
}

TEST(a_read_takes_from_every_earlier_write) {
  store(own, DATA);
  release(own, GPU, FLAG);
  relaxed(peer, ACTION_WRITE, FLAG, 0);
  acquire(far, GPU, FLAG);
  load(far, DATA);
  assert_races(0);
}

static bool is_handed_over(Thread to, PtxScope fence_scope, PtxScope write_scope) {
  store(own, DATA);
  fence(own, fence_scope);
  act(own, (Operation){ACTION_WRITE, PTX_ORDER_RELAXED, .scope = write_scope}, FLAG);
  acquire(to, GPU, FLAG);
  load(to, DATA);
  return !races_so_far(detector).count;
}

TEST(the_narrowest_scope_decides) {
  const Thread *readers[] = {&warp, &peer, &far, &stranger};
  const PtxScope needed[] = {BLOCK, CLUSTER, GPU, GPU};
  for (size_t i = 0; i < COUNT_OF(readers); i++) {
    for (PtxScope scope = BLOCK; scope <= SYSTEM; scope++) {
      start();
      assert_int_equal(is_handed_over(*readers[i], scope, SYSTEM), scope >= needed[i]);
      start();
      assert_int_equal(is_handed_over(*readers[i], SYSTEM, scope), scope >= needed[i]);
    }
  }
}

TEST(without_clusters_a_cluster_is_a_block) {
  start_with(AMPLE_MEMORY, 1);
  assert_true(is_handed_over(warp, CLUSTER, CLUSTER));
  start_with(AMPLE_MEMORY, 1);
  assert_false(is_handed_over(peer, CLUSTER, CLUSTER));
}

TEST(a_write_that_was_observed_precedes_what_follows) {
  uint32_t unfenced = store(own, DATA);
  relaxed(own, ACTION_UPDATE, FLAG, 0);
  relaxed(far, ACTION_UPDATE, FLAG, 0);
  relaxed(far, ACTION_RESULT, FLAG, 0);
  store(far, FLAG);
  load(far, DATA);
  assert_int_equal(only_race().first.operation, unfenced);
}

// Locks.

typedef struct {
  uint32_t release, acquire;
} HandOff;

// PTX_SCOPE_NONE leaves a fence out.
static HandOff pass_lock(PtxScope before_release, PtxScope after_acquire) {
  HandOff hand_off;
  take(own);
  store(own, DATA);
  if (before_release)
    fence(own, before_release);
  hand_off.release = give(own);
  hand_off.acquire = take(far);
  if (after_acquire)
    fence(far, after_acquire);
  store(far, DATA);
  return hand_off;
}

static void assert_lacks(bool release_fence, bool acquire_fence, bool is_narrow) {
  Race race = only_race();
  assert_int_equal(race.cause, CAUSE_FENCES);
  assert_int_equal(race.lacks_release, release_fence);
  assert_int_equal(race.lacks_acquire, acquire_fence);
  assert_int_equal(race.is_fence_narrow, is_narrow);
}

TEST(a_fenced_lock) {
  pass_lock(GPU, GPU);
  assert_races(0);
}

TEST(a_lock_with_no_fences) {
  HandOff hand_off = pass_lock(PTX_SCOPE_NONE, PTX_SCOPE_NONE);
  assert_lacks(true, true, false);
  Race race = only_race();
  assert_memory_equal(&race.release, (&(Party){hand_off.release, own.grid, 0, 0}), sizeof(Party));
  assert_memory_equal(&race.acquire, (&(Party){hand_off.acquire, own.grid, 2, 0}), sizeof(Party));
}

TEST(a_lock_with_no_fence_before_the_release) {
  pass_lock(PTX_SCOPE_NONE, GPU);
  assert_lacks(true, false, false);
}

TEST(a_lock_with_no_fence_after_the_acquire) {
  pass_lock(GPU, PTX_SCOPE_NONE);
  assert_lacks(false, true, false);
}

TEST(a_lock_with_block_fences) {
  pass_lock(BLOCK, BLOCK);
  assert_lacks(true, true, true);
}

TEST(a_leader_that_releases_without_waiting_for_its_block) {
  take(own);
  fence(own, GPU);
  pass_block_barrier();
  store(warp, DATA);
  fence(own, GPU);
  give(own);
  take(far);
  fence(far, GPU);
  store(far, DATA);
  assert_int_equal(only_race().cause, CAUSE_RELEASED_TOO_EARLY);
}

TEST(a_word_that_was_taken_as_a_lock_needs_a_fence_after_any_read) {
  take(own);
  store(own, DATA);
  fence(own, GPU);
  give(own);
  relaxed(far, ACTION_READ, FLAG, 0);
  load(far, DATA);
  assert_races(1);
}

TEST(volatile_is_no_excuse_for_guarded_data) {
  relaxed(own, ACTION_WRITE, DATA, ROLE_DATA);
  relaxed(peer, ACTION_READ, DATA, 0);
  assert_races(0);
  relaxed(far, ACTION_READ, DATA, ROLE_DATA);
  assert_races(1);
}

TEST(guarded_data_carries_no_order) {
  store(own, MORE_DATA);
  fence(own, GPU);
  relaxed(own, ACTION_WRITE, DATA, ROLE_DATA);
  acquire(far, GPU, DATA);
  load(far, MORE_DATA);
  assert_int_equal(only_race().address, MORE_DATA);
}

// Barriers.

TEST(a_counted_barrier_orders_its_block_alone) {
  store(own, DATA);
  pass_block_barrier();
  load(warp, DATA);
  assert_races(0);
  peer.block_barriers = 1;
  load(peer, DATA);
  assert_races(1);
}

TEST(a_counted_barrier_orders_its_warp_alone) {
  store(own, DATA);
  lane.warp_barriers = warp.warp_barriers = 1;
  load(lane, DATA);
  assert_races(0);
  load(warp, DATA);
  assert_races(1);
}

TEST(a_counted_barrier_passes_on_what_a_leader_acquired) {
  store(far, DATA);
  release(far, GPU, FLAG);
  acquire(own, GPU, FLAG);
  pass_block_barrier();
  load(warp, DATA);
  assert_races(0);
}

TEST(a_barrier_is_its_address_scope_and_group) {
  const struct {
    const Thread *reader;
    PtxScope arrival, departure;
    uint64_t barrier;
    size_t races;
  } cases[] = {{&lane, WARP, WARP, 1, 0},       {&warp, WARP, WARP, 1, 1},
               {&warp, BLOCK, BLOCK, 1, 0},     {&peer, BLOCK, BLOCK, 1, 1},
               {&peer, CLUSTER, CLUSTER, 1, 0}, {&far, CLUSTER, CLUSTER, 1, 1},
               {&lane, BLOCK, BLOCK, 2, 1},     {&lane, WARP, BLOCK, 1, 1}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    start();
    store(own, DATA);
    arrive(own, cases[i].arrival, 1);
    depart(*cases[i].reader, cases[i].departure, cases[i].barrier);
    load(*cases[i].reader, DATA);
    assert_races(cases[i].races);
  }
}

TEST(a_counted_barrier_passes_on_what_an_explicit_one_gave) {
  store(peer, DATA);
  arrive(peer, CLUSTER, 1);
  depart(own, CLUSTER, 1);
  pass_block_barrier();
  load(warp, DATA);
  assert_races(0);
}

TEST(arriving_does_not_wait) {
  store(own, DATA);
  arrive(own, BLOCK, 1);
  arrive(warp, BLOCK, 1);
  load(warp, DATA);
  assert_races(1);
}

// Grids.

TEST(grids_are_ordered_through_a_point_in_a_stream) {
  uint32_t point = new_grid(1);
  store(own, DATA);
  order_grids(detector, own.grid, point);
  uint32_t late = store(own, MORE_DATA);
  order_grids(detector, point, stranger.grid);
  load(stranger, DATA);
  load(stranger, MORE_DATA);
  assert_int_equal(only_race().first.operation, late);
}

TEST(a_grid_passes_on_what_it_acquired) {
  Thread third = {.grid = new_grid(1)};
  store(stranger, DATA);
  release(stranger, GPU, FLAG);
  acquire(far, GPU, FLAG);
  order_grids(detector, far.grid, third.grid);
  load(third, DATA);
  assert_races(0);
}

TEST(the_past_precedes_everything_and_its_races_stay) {
  store(own, DATA);
  store(lane, DATA);
  forget_past(detector);
  store(stranger, DATA);
  assert_races(1);
  load(own, DATA);
  assert_races(2);
  assert_int_equal(times_forgotten(detector), 0);
}

// Accepted practice.

TEST(the_reader_of_a_flag_needs_no_fence) {
  store(own, DATA);
  fence(own, GPU);
  relaxed(own, ACTION_WRITE, FLAG, 0);
  relaxed(far, ACTION_READ, FLAG, 0);
  load(far, DATA);
  assert_races(0);
}

TEST(all_fence_then_one_signals) {
  store(warp, DATA);
  fence(warp, GPU);
  uint32_t unfenced = store(warp, MORE_DATA);
  pass_block_barrier();
  relaxed(own, ACTION_UPDATE, FLAG, 0);
  acquire(far, GPU, FLAG);
  load(far, DATA);
  load(far, MORE_DATA);
  assert_int_equal(only_race().first.operation, unfenced);
}

TEST(a_fence_serves_a_cluster_although_another_block_met_since) {
  store(peer, DATA);
  fence(peer, GPU);
  pass_block_barrier();
  arrive(own, CLUSTER, 1);
  arrive(peer, CLUSTER, 1);
  depart(own, CLUSTER, 1);
  relaxed(own, ACTION_UPDATE, FLAG, 0);
  acquire(far, GPU, FLAG);
  load(far, DATA);
  assert_races(0);
}

TEST(several_threads_store_one_value) {
  store_value(own, DATA, 7);
  store_value(far, DATA, 7);
  load(peer, DATA);
  store_value(lane, DATA, 7);
  assert_races(0);
  store_value(warp, DATA, 8);
  assert_int_not_equal(races_so_far(detector).count, 0);
}

TEST(storing_the_value_that_is_there_disturbs_no_reader) {
  store_value(own, DATA, 7);
  pass_block_barrier();
  load(warp, DATA);
  store_value(own, DATA, 7);
  assert_races(0);
}

TEST(one_value_in_other_bytes_is_a_race) {
  own.value = far.value = 7;
  act(own, (Operation){ACTION_WRITE, .size = 4}, DATA);
  act(far, (Operation){ACTION_WRITE, .size = 1}, DATA + 1);
  assert_races(1);
}

TEST(a_first_guess_is_a_checked_peek) {
  relaxed(own, ACTION_UPDATE, DATA, 0);
  load(far, DATA);
  Race race = only_race();
  assert_false(is_checked_peek(detector, &race));
  relaxed(far, ACTION_UPDATE, DATA, 0);
  assert_true(is_checked_peek(detector, &race));
}

TEST(a_peek_that_is_made_again_under_the_lock_is_checked) {
  take(own);
  store(own, DATA);
  load(far, DATA);
  fence(own, GPU);
  give(own);
  take(far);
  fence(far, GPU);
  load(far, DATA);
  Race race = only_race();
  assert_true(is_checked_peek(detector, &race));
}

TEST(reading_again_with_no_lock_checks_nothing) {
  store(own, DATA);
  load(far, DATA);
  Race race = only_race();
  load(far, DATA);
  relaxed(far, ACTION_UPDATE, MORE_DATA, 0);
  assert_false(is_checked_peek(detector, &race));
}

// What is not modelled.

TEST(an_unknown_instruction_casts_doubt_on_what_came_before_it) {
  store(warp, DATA);
  pass_block_barrier();
  unknown(own);
  load(far, DATA);
  assert_true(only_race().is_doubtful);
}

TEST(an_unknown_instruction_elsewhere_casts_none) {
  unknown(own);
  store(own, DATA);
  unknown(peer);
  load(far, DATA);
  assert_false(only_race().is_doubtful);
}

TEST(the_host_may_pass_on_a_release_to_its_memory) {
  const uint64_t flags[] = {FLAG - 4, FLAG, FLAG + 4, FLAG + 8};
  for (size_t i = 0; i < COUNT_OF(flags); i++) {
    start();
    add_host_memory(detector, FLAG, 8);
    store(own, DATA);
    release(own, SYSTEM, flags[i]);
    load(stranger, DATA);
    assert_int_equal(only_race().is_doubtful, i == 1 || i == 2);
  }
}

TEST(at_the_memory_limit_it_forgets_and_goes_on) {
  start_with(4 << 20, 1);
  uint32_t operation = store(own, DATA);
  for (uint64_t i = 1; i <= 1 << 22 && !times_forgotten(detector); i++)
    run(own, operation, i << 16);
  assert_int_equal(times_forgotten(detector), 1);
  store(far, DATA);
  assert_races(0);
  load(peer, DATA);
  assert_races(1);
}

TEST(forgetting_makes_no_false_race) {
  start_with(1 << 20, 1);
  uint32_t taking =
      add_operation(detector, (Operation){ACTION_READ, PTX_ORDER_ACQUIRE, GPU, .size = 4});
  uint32_t giving =
      add_operation(detector, (Operation){ACTION_WRITE, PTX_ORDER_RELEASE, GPU, .size = 4});
  uint32_t writing = add_operation(detector, (Operation){ACTION_WRITE, .size = 4});
  uint32_t signalling = relaxed(own, ACTION_WRITE, OTHER_FLAG, 0);
  uint32_t fencing = add_operation(detector, (Operation){ACTION_FENCE, PTX_ORDER_SC, .scope = GPU});
  for (; own.block < 1 << 22 && times_forgotten(detector) < 20; own.block++) {
    run(own, taking, FLAG);
    run(own, writing, DATA);
    run(own, writing, (uint64_t)(own.block + 1) << 16);
    run(own, own.block % 2 ? fencing : giving, FLAG);
    run(own, signalling, FLAG);
  }
  assert_int_equal(times_forgotten(detector), 20);
  assert_races(0);
}

static int set_up(void **state) {
  (void)state;
  start();
  return 0;
}

static int tear_down(void **state) {
  free_detector(detector);
  detector = NULL;
  return free_arena(state);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(a_race_names_both_accesses),
      CASE(reads_and_program_order_are_no_race),
      CASE(a_pair_of_operations_is_reported_once),
      CASE(only_bytes_that_overlap_race),
      CASE(shared_memory_belongs_to_a_cluster),
      CASE(atomics_race_only_where_a_scope_is_too_narrow),
      CASE(an_atomic_races_with_a_plain_store),
      CASE(an_operation_of_no_bytes_only_synchronises),
      CASE(a_release_covers_only_what_came_before),
      CASE(order_is_transitive),
      CASE(a_read_takes_from_every_earlier_write),
      CASE(the_narrowest_scope_decides),
      CASE(without_clusters_a_cluster_is_a_block),
      CASE(a_write_that_was_observed_precedes_what_follows),
      CASE(a_fenced_lock),
      CASE(a_lock_with_no_fences),
      CASE(a_lock_with_no_fence_before_the_release),
      CASE(a_lock_with_no_fence_after_the_acquire),
      CASE(a_lock_with_block_fences),
      CASE(a_leader_that_releases_without_waiting_for_its_block),
      CASE(a_word_that_was_taken_as_a_lock_needs_a_fence_after_any_read),
      CASE(volatile_is_no_excuse_for_guarded_data),
      CASE(guarded_data_carries_no_order),
      CASE(a_counted_barrier_orders_its_block_alone),
      CASE(a_counted_barrier_orders_its_warp_alone),
      CASE(a_counted_barrier_passes_on_what_a_leader_acquired),
      CASE(a_barrier_is_its_address_scope_and_group),
      CASE(a_counted_barrier_passes_on_what_an_explicit_one_gave),
      CASE(arriving_does_not_wait),
      CASE(grids_are_ordered_through_a_point_in_a_stream),
      CASE(a_grid_passes_on_what_it_acquired),
      CASE(the_past_precedes_everything_and_its_races_stay),
      CASE(the_reader_of_a_flag_needs_no_fence),
      CASE(all_fence_then_one_signals),
      CASE(a_fence_serves_a_cluster_although_another_block_met_since),
      CASE(several_threads_store_one_value),
      CASE(storing_the_value_that_is_there_disturbs_no_reader),
      CASE(one_value_in_other_bytes_is_a_race),
      CASE(a_first_guess_is_a_checked_peek),
      CASE(a_peek_that_is_made_again_under_the_lock_is_checked),
      CASE(reading_again_with_no_lock_checks_nothing),
      CASE(an_unknown_instruction_casts_doubt_on_what_came_before_it),
      CASE(an_unknown_instruction_elsewhere_casts_none),
      CASE(the_host_may_pass_on_a_release_to_its_memory),
      CASE(at_the_memory_limit_it_forgets_and_goes_on),
      CASE(forgetting_makes_no_false_race),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
