// What the rewriter concludes about a loop, and about a kernel's name.
#include "tests/verifier/scene.h"
#include "verifier/watch/symptoms.h"

static const Waiting *waiting_of(const char *body) {
  return &scene_of("plain-poll", body)->plan->functions[0].flow.loops.items[0]->waiting;
}

static bool holds_register(Registers registers, const char *name) {
  EACH (symbol, registers)
    if (!strcmp((*symbol)->name, name))
      return true;
  return false;
}

TEST(a_counter_or_a_clock_makes_a_loop_compute) {
  assert_true(waiting_of("L: add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 9; @%p1 bra L;")->advances);
  assert_true(waiting_of("L: mov.u32 %r1, %clock;" UNTIL_SET)->advances);
  assert_false(waiting_of(LOCK_LOOP)->advances);
}

TEST(a_counter_that_the_exit_ignores_is_no_progress) {
  const Waiting *loop =
      waiting_of("L: add.u32 %r2, %r2, 1; ld.volatile.u32 %r1, [%rd1];" UNTIL_SET);
  assert_false(loop->advances);
  assert_false(holds_register(loop->exit_state, "%r2") || loop->effect_state.count);
}

TEST(a_counter_that_is_stored_is_progress) {
  const Waiting *loop = waiting_of("L: add.u32 %r2, %r2, 1; st.global.u32 [%rd2], %r2;"
                                   "ld.volatile.u32 %r1, [%rd1];" UNTIL_SET);
  assert_true(holds_register(loop->effect_state, "%r2"));
}

TEST(a_pointer_that_moves_is_state) {
  const Waiting *loop = waiting_of("L: ld.u64 %rd1, [%rd1]; setp.ne.u64 %p1, %rd1, 0; @%p1 bra L;");
  assert_true(holds_register(loop->exit_state, "%rd1"));
}

TEST(only_a_loop_that_reads_nothing_is_endless) {
  assert_true(is_endless(waiting_of(BARE_LOOP)));
  assert_true(is_endless(waiting_of(HOISTED_LOOP)));
  assert_false(is_endless(waiting_of(WEAK_LOOP)));
  assert_false(is_endless(waiting_of("L: st.volatile.global.u32 [%rd1], 1; bra L;")));
}

TEST(a_read_that_decides_the_exit_through_a_branch_is_the_poll) {
  const Waiting *loop = waiting_of("L: ld.volatile.u32 %r1, [%rd1]; setp.eq.u32 %p1, %r1, 0;"
                                   "@%p1 bra M; mov.u32 %r2, 1;"
                                   "M: setp.eq.u32 %p2, %r2, 0; @%p2 bra L;");
  assert_true(loop->poll && loop->polls_each_turn && !loop->is_closed);
}

static bool has_cycle_from(const Flow *flow, const bool *is_header, size_t block, size_t steps) {
  if (is_header[block] || !steps)
    return !is_header[block];
  EACH (successor, flow->blocks.items[block].successors)
    if (has_cycle_from(flow, is_header, *successor, steps - 1))
      return true;
  return false;
}

// Else a thread could go round for ever and never meet a probe.
TEST(every_cycle_of_a_random_graph_passes_a_header) {
  enum { BLOCKS = 8 };
  for (uint64_t first = 0; first < 2000; first++) {
    uint64_t seed = first;
    const char *body = "";
    for (size_t i = 0; i < BLOCKS; i++)
      body = arena_printf(&arena, "%sB%zu: @%%p1 bra B%zu;", body, i, random_below(&seed, BLOCKS));
    const Flow *flow = &scene_of("plain-poll", body)->plan->functions[0].flow;
    bool *is_header = NEW_ARRAY(&arena, bool, flow->blocks.count);
    EACH (loop, flow->loops)
      is_header[(*loop)->header] = true;
    for (size_t block = 0; block < flow->blocks.count; block++)
      assert_false(has_cycle_from(flow, is_header, block, flow->blocks.count));
    arena_free(&arena);
  }
}

TEST(symbols_match_source_names) {
  assert_true(is_kernel_named("_ZN2ns4pushIiEEvPT_", "ns::push"));
  assert_true(is_kernel_named("_ZL4pushPi", "push"));
  assert_true(is_kernel_named("_ZN12_GLOBAL__N_14pushEv", "(anonymous namespace)::push"));
  assert_true(is_kernel_named("push", "ns::push"));
  assert_false(is_kernel_named("_ZN5other4pushEv", "ns::push"));
  assert_false(is_kernel_named("_Z6pusherv", "push"));
  assert_string_equal(kernel_name(&arena, "_Z99short"), "_Z99short");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LISTED(a_counter_or_a_clock_makes_a_loop_compute),
      LISTED(a_counter_that_the_exit_ignores_is_no_progress),
      LISTED(a_counter_that_is_stored_is_progress),
      LISTED(a_pointer_that_moves_is_state),
      LISTED(only_a_loop_that_reads_nothing_is_endless),
      LISTED(a_read_that_decides_the_exit_through_a_branch_is_the_poll),
      LISTED(every_cycle_of_a_random_graph_passes_a_header),
      LISTED(symbols_match_source_names),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
