#include "verifier/judge/verdicts.h"
#include "tests/verifier/scene.h"

static Observation *finished(const Scene *scene) {
  Observation *run = NEW(&arena, Observation);
  run->ending = ENDING_EXIT;
  run->reached = NEW(&arena, bool);
  *run->reached = true;
  PUSH(&arena, run->launches, scene->launch);
  return run;
}

static Observation *hung(const Scene *scene, Schedule schedule, uint64_t actual) {
  Observation *run = finished(scene);
  run->ending = ENDING_HANG;
  run->schedule = schedule;
  run->launches.items->is_unfinished = true;
  PUSH(&arena, run->stall, waiters_in(scene, actual));
  return run;
}

static Verdict expect(Attempt attempt, VerdictStatus status, const char *words) {
  Verdict verdict = verdict_for(&arena, &attempt, attempt.report->findings.items);
  assert_holds(verdict.evidence, words);
  assert_string_equal(verdict_status_names[verdict.status], verdict_status_names[status]);
  return verdict;
}

static Attempt trial_of(const Scene *scene, const Observation *native) {
  return (Attempt){.report = &scene->report, .native = native};
}

TEST(a_hang_names_the_loop_the_threads_and_what_they_read) {
  Scene *scene = scene_of("warp-spin", LOCK_LOOP);
  Attempt attempt = trial_of(scene, hung(scene, SCHEDULE_NATIVE, 1));
  Verdict verdict =
      expect(attempt, VERDICT_CONFIRMED,
             "own scheduling, 3 threads of ns::push<<<2, (8, 8, 1)>>> (threads 1-3 of block "
             "0) stay in the loop at a.cu:12; thread 1 keeps reading 1 from 'mutex' at 0x700");
  assert_true(verdict.kind == FAULT_HANG && verdict.schedule == SCHEDULE_NATIVE);
  Finding extra;
  assert_false(needs_lockstep_run(&attempt) || find_dynamic_hang(&arena, &attempt, &extra));
}

TEST(a_thread_number_that_two_launches_share_is_listed_once) {
  Scene *scene = scene_of("warp-spin", LOCK_LOOP);
  Observation *run = hung(scene, SCHEDULE_NATIVE, 1);
  PUSH(&arena, run->stall.items->samples, (WaitSample){.thread = 2});
  run->stall.items->count++;
  expect(trial_of(scene, run), VERDICT_CONFIRMED, "(threads 1-3 of block 0)");
}

TEST(a_warp_spin_that_finishes_is_tried_in_lock_step) {
  Scene *scene = scene_of("warp-spin", LOCK_LOOP);
  Attempt attempt = trial_of(scene, finished(scene));
  assert_true(needs_lockstep_run(&attempt));
  attempt.lockstep = hung(scene, SCHEDULE_LOCKSTEP, 1);
  assert_int_equal(expect(attempt, VERDICT_CONFIRMED, "finishes as built; with pre-Volta").schedule,
                   SCHEDULE_LOCKSTEP);
  Observation *in_lock_step = finished(scene);
  in_lock_step->schedule = SCHEDULE_LOCKSTEP;
  attempt.lockstep = in_lock_step;
  expect(attempt, VERDICT_NOT_REPRODUCED, "the same with pre-Volta");
  attempt.lockstep->launches.items->obstacle = "no match on sm_60";
  expect(attempt, VERDICT_INCONCLUSIVE, "no match on sm_60");
  attempt.target = 70;
  assert_false(needs_lockstep_run(&attempt));
  expect(attempt, VERDICT_NOT_REPRODUCED, "stated target is sm_70");
}

TEST(silence_proves_nothing_unless_the_run_was_whole_and_watched) {
  Scene *scene = scene_of("warp-spin", LOCK_LOOP);
  Observation *run = finished(scene);
  Attempt attempt = trial_of(scene, run);
  run->trouble = "no board";
  expect(attempt, VERDICT_INCONCLUSIVE, "no board");
  run->trouble = NULL;
  run->launches.items->is_unfinished = true;
  expect(attempt, VERDICT_INCONCLUSIVE, "still running");
  run->ending = ENDING_TIMEOUT;
  expect(attempt, VERDICT_INCONCLUSIVE, "a slow kernel needs a longer --timeout");
  PUSH(&arena, run->stall, waiters_in(scene, 1));
  run->doubt = "the host is busy";
  expect(attempt, VERDICT_INCONCLUSIVE, "not proof of a hang, since the host is busy");
  run->launches.items->obstacle = "the swap did not take";
  expect(attempt, VERDICT_INCONCLUSIVE, "the swap did not take");
}

TEST(code_that_never_ran_is_not_reached) {
  Scene *scene = scene_of("warp-spin", LOCK_LOOP);
  Observation *run = finished(scene);
  *run->reached = false;
  expect(trial_of(scene, run), VERDICT_NOT_REACHED, "no thread came to the loop");
  run->launches.items->count = 0;
  expect(trial_of(scene, run), VERDICT_NOT_REACHED, "'ns::push' was never launched");
  run->ending = ENDING_SIGNAL;
  run->status = 11;
  expect(trial_of(scene, run), VERDICT_INCONCLUSIVE, "signal 11");
  run->launches.items->refusal = 701;
  expect(trial_of(scene, run), VERDICT_NOT_REACHED, "cudaErrorLaunchOutOfResources");
}

TEST(a_hang_counts_for_the_rule_that_explains_it) {
  Scene *poll = scene_of("plain-poll", BARE_LOOP), *spin = scene_of("warp-spin", BARE_LOOP);
  expect(trial_of(poll, hung(poll, SCHEDULE_NATIVE, 1)), VERDICT_CONFIRMED, "out of the loop");
  expect(trial_of(spin, hung(spin, SCHEDULE_NATIVE, 1)), VERDICT_INCONCLUSIVE, "any scheduling");
  poll = scene_of("plain-poll", WEAK_LOOP);
  expect(trial_of(poll, hung(poll, SCHEDULE_NATIVE, 2)), VERDICT_CONFIRMED, "by now holds 2");
  expect(trial_of(poll, hung(poll, SCHEDULE_NATIVE, 1)), VERDICT_INCONCLUSIVE, "another cause");
}

TEST(a_loop_that_ptxas_may_delete_is_run_without_probes) {
  Scene *scene = scene_of("plain-poll", HOISTED_LOOP);
  Attempt attempt = trial_of(scene, hung(scene, SCHEDULE_NATIVE, 1));
  assert_true(needs_unwatched_run(&attempt));
  Observation *bare = finished(scene);
  bare->status = 1;
  attempt.unwatched = bare;
  assert_int_equal(expect(attempt, VERDICT_CONFIRMED, "program exits with 1").kind,
                   FAULT_EARLY_EXIT);
  bare->ending = ENDING_TIMEOUT;
  bare->launches.items->is_unfinished = true;
  assert_int_equal(expect(attempt, VERDICT_CONFIRMED, "still running").kind, FAULT_HANG);
  attempt.native = finished(scene);
  expect(attempt, VERDICT_INCONCLUSIVE, "without probes the kernel was still running");
}

TEST(a_loop_that_nvcc_deleted_is_an_early_exit) {
  Scene *scene = scene_of("plain-poll", NO_LOOP);
  Attempt attempt = trial_of(scene, finished(scene));
  assert_int_equal(expect(attempt, VERDICT_CONFIRMED, "nvcc deleted").kind, FAULT_EARLY_EXIT);
  assert_int_equal(verdict_from_ptx(&arena, scene->plan, scene->finding, "no GPU").kind,
                   FAULT_EARLY_EXIT);
  scene->finding->at.line = scene->finding->at.end_line = 30;
  expect(attempt, VERDICT_INCONCLUSIVE, "no loop in the kernel's PTX");
}

TEST(a_hang_on_synthetic_inputs_needs_a_writer_and_a_free_lock) {
  Scene *scene = scene_of("warp-spin", LOCK_LOOP);
  Attempt attempt = trial_of(scene, hung(scene, SCHEDULE_NATIVE, 1));
  attempt.synthetic_launch = "push<<<2, 64>>>(_)";
  expect(attempt, VERDICT_INCONCLUSIVE, "not in this launch");
  add_writer(scene);
  expect(attempt, VERDICT_INCONCLUSIVE, "may keep the writer from writing");
  scene->finding->waits_for_lock = true;
  expect(attempt, VERDICT_INCONCLUSIVE, "may not start free");
  scene->finding->lock_is_free_at_zero = true;
  expect(attempt, VERDICT_CONFIRMED, "the inputs were synthetic: push<<<2, 64>>>(_)");
}

TEST(a_launch_failure_needs_a_plain_launch_and_a_trap) {
  Scene *scene = scene_of("grid-sync-launch", NO_LOOP);
  Observation *run = finished(scene);
  Attempt attempt = trial_of(scene, run);
  expect(attempt, VERDICT_NOT_REPRODUCED, "no error");
  run->launches.items->fault = 700;
  expect(attempt, VERDICT_INCONCLUSIVE, "cudaErrorIllegalAddress");
  run->launches.items->fault = STATUS_LAUNCH_FAILURE;
  assert_int_equal(
      expect(attempt, VERDICT_CONFIRMED, "cuLaunchKernel launched ns::push<<<2, (8").kind,
      FAULT_LAUNCH_FAILURE);
  run->launches.items->record.is_cooperative = true;
  expect(attempt, VERDICT_INCONCLUSIVE, "failed with");
  run->launches.items->fault = 0;
  expect(attempt, VERDICT_NOT_REACHED, "was cooperative");
}

TEST(a_note_on_the_size_of_a_grid_is_judged_by_cooperative_launches_alone) {
  Scene *scene = scene_of("grid-sync-launch", NO_LOOP);
  scene->finding->is_latent = true;
  Observation *run = finished(scene);
  SeenLaunch *launch = run->launches.items;
  Attempt attempt = trial_of(scene, run);
  launch->fault = STATUS_LAUNCH_FAILURE;
  expect(attempt, VERDICT_INCONCLUSIVE, "failed with cudaErrorLaunchFailure");
  attempt.synthetic_launch = "push<<<2, 64>>>(_)";
  expect(attempt, VERDICT_INCONCLUSIVE, "use --run");
  attempt.synthetic_launch = NULL;
  launch->fault = 0;
  launch->record.is_cooperative = true;
  expect(attempt, VERDICT_NOT_REPRODUCED, "fits this GPU");
  launch->refusal = STATUS_GRID_TOO_LARGE;
  assert_int_equal(expect(attempt, VERDICT_CONFIRMED, "TooLarge (720)").kind, FAULT_LAUNCH_FAILURE);
}

TEST(a_hang_that_no_finding_explains_becomes_one) {
  Scene *scene = scene_of("newer-rule", LOCK_LOOP);
  Attempt attempt = trial_of(scene, hung(scene, SCHEDULE_NATIVE, 1));
  expect(attempt, VERDICT_INCONCLUSIVE, "no check for this rule");
  Finding hang;
  assert_true(find_dynamic_hang(&arena, &attempt, &hang));
  assert_string_equal(hang.rule, "dynamic-hang");
  assert_int_equal(hang.at.line, 12);
  assert_int_equal(hang.verdict.status, VERDICT_CONFIRMED);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LISTED(a_hang_names_the_loop_the_threads_and_what_they_read),
      LISTED(a_thread_number_that_two_launches_share_is_listed_once),
      LISTED(a_warp_spin_that_finishes_is_tried_in_lock_step),
      LISTED(silence_proves_nothing_unless_the_run_was_whole_and_watched),
      LISTED(code_that_never_ran_is_not_reached),
      LISTED(a_hang_counts_for_the_rule_that_explains_it),
      LISTED(a_loop_that_ptxas_may_delete_is_run_without_probes),
      LISTED(a_loop_that_nvcc_deleted_is_an_early_exit),
      LISTED(a_hang_on_synthetic_inputs_needs_a_writer_and_a_free_lock),
      LISTED(a_launch_failure_needs_a_plain_launch_and_a_trap),
      LISTED(a_note_on_the_size_of_a_grid_is_judged_by_cooperative_launches_alone),
      LISTED(a_hang_that_no_finding_explains_becomes_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
