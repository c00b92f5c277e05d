// When a stall is a hang.
#include "tests/verifier/scene.h"
#include "verifier/judge/hang.h"

static Work *work_of(SeenLaunch launch) {
  Work *work = NEW(&arena, Work);
  work->is_described = true;
  PUSH(&arena, work->launches, launch);
  return work;
}

// The kernel runs alone, and the host's one thread waits for it.
static Standstill standstill_in(const Scene *scene) {
  Standstill standstill = {.host.awaits_gpu = true};
  PUSH(&arena, standstill.stall, waiters_in(scene, 1));
  PUSH(&arena, standstill.running, work_of(scene->launch));
  return standstill;
}

static Standstill standstill_at(const char *loop) {
  return standstill_in(scene_of("warp-spin", loop));
}

static const SeenLaunch producer = {.symbol = "producer", .obstacle = "it has no PTX"};

TEST(a_stall_with_nothing_else_alive_is_a_hang) {
  Standstill standstill = standstill_at(FLAG_LOOP);
  assert_null(doubt_about(&arena, &standstill));
}

TEST(the_host_may_end_a_wait) {
  Standstill standstill = standstill_at(FLAG_LOOP);
  standstill.host.free_thread = "feeder";
  assert_holds(doubt_about(&arena, &standstill), "host thread 'feeder'");
  standstill.host.awaits_gpu = false;
  assert_holds(doubt_about(&arena, &standstill), "host is not waiting");
}

TEST(idle_host_threads_do_not_excuse_a_lock_in_device_memory) {
  Standstill standstill = standstill_at(LOCK_LOOP);
  standstill.host.free_thread = "timer";
  assert_null(doubt_about(&arena, &standstill));
  standstill.stall.items->reads_host_memory = true;
  assert_holds(doubt_about(&arena, &standstill), "host thread 'timer'");
}

TEST(nor_a_wait_whose_writer_is_in_the_kernel) {
  Scene *scene = scene_of("warp-spin", FLAG_LOOP);
  add_writer(scene);
  Standstill standstill = standstill_in(scene);
  standstill.host.free_thread = "timer";
  assert_null(doubt_about(&arena, &standstill));
}

TEST(another_process_may_end_a_wait) {
  Standstill standstill = standstill_at(LOCK_LOOP);
  standstill.host.registers_memory = true;
  assert_null(doubt_about(&arena, &standstill));
  standstill.stall.items->reads_host_memory = true;
  assert_holds(doubt_about(&arena, &standstill), "another process");
  standstill = standstill_at(LOCK_LOOP);
  standstill.host.shares_memory = true;
  assert_holds(doubt_about(&arena, &standstill), "another process or GPU");
}

TEST(other_work_may_end_a_wait) {
  Standstill standstill = standstill_at(LOCK_LOOP);
  Work *other = work_of(producer);
  PUSH(&arena, standstill.running, other);
  assert_holds(doubt_about(&arena, &standstill), "kernel 'producer'");
  other->record = (WorkRecord){.has_other_work = true, .api = "cuLaunchHostFunc"};
  assert_holds(doubt_about(&arena, &standstill), "cuLaunchHostFunc");
  other->record.device = 1;
  assert_holds(doubt_about(&arena, &standstill), "another GPU");
  standstill.streams_moved = true;
  assert_holds(doubt_about(&arena, &standstill), "keeps running");
}

TEST(only_one_node_of_a_chain_runs) {
  Scene *scene = scene_of("warp-spin", LOCK_LOOP);
  Standstill standstill = standstill_in(scene);
  Work *graph = work_of(producer);
  PUSH(&arena, graph->launches, scene->launch);
  standstill.running.items[0] = graph;
  assert_holds(doubt_about(&arena, &standstill), "kernel 'producer'");
  graph->record.is_chain = true;
  assert_null(doubt_about(&arena, &standstill));
  PUSH(&arena, standstill.running, graph);
  assert_holds(doubt_about(&arena, &standstill), "kernel 'producer'");
}

TEST(nothing_outside_a_block_can_write_its_shared_memory) {
  Standstill standstill = standstill_at(SHARED_LOOP);
  standstill.host = (HostState){.free_thread = "main"};
  PUSH(&arena, standstill.running, work_of(producer));
  assert_null(doubt_about(&arena, &standstill));
  PUSH(&arena, standstill.stall, standstill_at(FLAG_LOOP).stall.items[0]);
  assert_non_null(doubt_about(&arena, &standstill));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LISTED(a_stall_with_nothing_else_alive_is_a_hang),
      LISTED(the_host_may_end_a_wait),
      LISTED(idle_host_threads_do_not_excuse_a_lock_in_device_memory),
      LISTED(nor_a_wait_whose_writer_is_in_the_kernel),
      LISTED(another_process_may_end_a_wait),
      LISTED(other_work_may_end_a_wait),
      LISTED(only_one_node_of_a_chain_runs),
      LISTED(nothing_outside_a_block_can_write_its_shared_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
