// From the records that a GPU would write, and the calls that a host would make, to a verdict.
#include "tests/ptx/testing.h"
#include "verifier/gpu/log.h"
#include "verifier/judge/race_verdicts.h"
#include "verifier/judge/verdicts.h"

static const char module[] =
    ".version 8.0\n.target sm_75\n.global .u32 total;\n.entry push() {\n"
    ".reg .pred %p<2>; .reg .b32 %r<4>; .reg .b64 %rd<2>;\n"
    ".loc 1 10 1\nL: atom.global.cas.b32 %r1, [%rd1], 0, 1;\n"
    "setp.ne.u32 %p1, %r1, 0; @%p1 bra L;\n"
    ".loc 1 11 1\nst.global.u32 [total], %r2;\n"
    ".loc 1 12 1\natom.global.exch.b32 %r3, [%rd1], 0;\n"
    ".loc 1 13 1\nst.global.u32 [%rd1+8], %r2;\nret;\n}\n.file 1 \"a.cu\"\n";

enum { TRY = FIRST_PROBE, TAKE, STORE, RELEASE, STORE_OUTSIDE };
enum { MUTEX = 0x1000, TOTAL = 0x2000, FIRST = 1, SECOND, THIRD, EVENT = 0x77 };

typedef struct {
  Report report;
  RunRequest request;
  Work work;
  LogReader reader;
  Observation run;
  uint64_t tickets;
  uint32_t serials;
} Stage;

static Stage *stage_for(const char *ptx, bool watch_all, unsigned access_line) {
  static Log log;
  log.taken = log.switches = 0;
  Stage *stage = NEW(&arena, Stage);
  Finding finding = {
      .rule = "lock-fence", .severity = SEVERITY_ERROR, .at = {"a.cu", 11, 1, 11, 9}};
  PUSH(&arena, finding.kernels, "push");
  PUSH(&arena, finding.sites, (Site){.role = SITE_ACQUIRE, .at = {"a.cu", 10, 1, 10, 9}});
  PUSH(&arena, finding.sites,
       (Site){.role = SITE_ACCESS, .at = {"a.cu", access_line, 1, access_line, 9}});
  PUSH(&arena, finding.sites, (Site){.role = SITE_RELEASE, .at = {"a.cu", 12, 1, 12, 9}});
  PUSH(&arena, stage->report.findings, finding);
  stage->request = (RunRequest){.report = &stage->report, .watch_all = watch_all, .logs = true};
  open_log(&arena, &stage->reader, &stage->request, &log);
  WatchPlan *plan = NULL;
  assert_null(plan_module(&arena, ptx, &stage->report, &plan));
  choose_probes(&arena, plan, watch_all, &stage->reader.recorder.probes);
  SeenLaunch launch = {.symbol = "push",
                       .record = {.grid = {2, 1, 1}, .block = {1, 1, 1}},
                       .plan = plan,
                       .kernel = plan->kernels.items,
                       .count = 1};
  PUSH(&arena, stage->work.launches, launch);
  PUSH(&arena, stage->run.launches, launch);
  stage->run.ending = ENDING_EXIT;
  return stage;
}

static Stage *new_stage(bool watch_all, unsigned access_line) {
  return stage_for(module, watch_all, access_line);
}

static void write_record(Stage *stage, LogRecord record) {
  uint32_t tag = (uint32_t)(stage->tickets / LOG_SIZE + 1) << LOG_TAG_SHIFT;
  record.probe |= tag;
  record.grid |= tag;
  for (size_t side = 0; side < 2; side++)
    memcpy(stage->reader.log->halves[side][stage->tickets % LOG_SIZE],
           (const char *)&record + side * HALF_RECORD, HALF_RECORD);
  stage->tickets++;
}

static void host_call(Stage *stage, OrderKind kind, uint64_t stream, StreamKind stream_kind,
                      uint64_t event) {
  note_order(
      &stage->reader.grids,
      &(OrderRecord){.kind = kind, .stream = stream, .stream_kind = stream_kind, .event = event},
      &stage->work);
}

static uint32_t submit(Stage *stage, uint64_t stream, StreamKind kind, uint64_t graph) {
  note_order(&stage->reader.grids,
             &(OrderRecord){
                 .stream = stream, .stream_kind = kind, .event = graph, .serial = ++stage->serials},
             &stage->work);
  return stage->serials;
}

static void mark(Stage *stage, uint32_t probe, uint32_t serial) {
  write_record(stage, (LogRecord){.probe = probe, .grid = 10 * serial, .block_barriers = serial});
}

static void pass_lock(Stage *stage, uint32_t grid, uint32_t block) {
  for (uint32_t probe = TAKE; probe <= RELEASE; probe++)
    write_record(stage, (LogRecord){.address = probe == STORE ? TOTAL : MUTEX,
                                    .probe = probe,
                                    .value = probe == TAKE ? 0 : (uint16_t)stage->tickets,
                                    .block = block,
                                    .grid = grid});
}

static void run_launch(Stage *stage, uint32_t serial, uint32_t blocks) {
  mark(stage, PROBE_BEGIN, serial);
  for (uint32_t block = 0; block < blocks; block++)
    pass_lock(stage, 10 * serial + 1, block);
  mark(stage, PROBE_END, serial);
}

static Verdict finish(Stage *stage) {
  close_log(&stage->reader, &stage->run);
  for (size_t side = 0; side < 2; side++)
    memset(stage->reader.log->halves[side], 0,
           (stage->tickets < LOG_SIZE ? stage->tickets : LOG_SIZE) * HALF_RECORD);
  Attempt attempt = {.report = &stage->report, .native = &stage->run, .logged = &stage->run};
  return verdict_for(&arena, &attempt, stage->report.findings.items);
}

TEST(a_verdict_names_both_accesses_and_the_missing_edge) {
  Stage *stage = new_stage(false, 11);
  run_launch(stage, submit(stage, FIRST, STREAM_LEGACY, 0), 2);
  Verdict verdict = finish(stage);
  assert_int_equal(verdict.kind, FAULT_RACE);
  assert_string_equal(verdict.evidence,
                      "thread 0 of block 0 of push<<<2, 1>>> wrote 'total' (address 0x2000) at "
                      "a.cu:11, and thread 0 of block 1 wrote it at a.cu:11; "
                      "the lock went from block 0 to block 1 with no fence before the release at "
                      "line 12, and none after the acquire at line 10");
}

TEST(a_fence_travels_in_the_record_of_the_read_before_it) {
  enum { FENCE = STORE_OUTSIDE + 1 };
  int body = (int)(strstr(module, "ret;") - module);
  Stage *stage =
      stage_for(arena_printf(&arena, "%.*smembar.gl;\n%s", body, module, module + body), true, 11);
  mark(stage, PROBE_BEGIN, submit(stage, FIRST, STREAM_LEGACY, 0));
  pass_lock(stage, 11, 0);
  write_record(stage, (LogRecord){MUTEX, TAKE, FENCE, .block = 1, .grid = 11});
  write_record(stage, (LogRecord){TOTAL, STORE, .block = 1, .grid = 11});
  assert_string_equal(strstr(finish(stage).evidence, "with no fence"),
                      "with no fence before the release at line 12");
}

TEST(a_line_that_the_compiler_moved_is_still_found) {
  Stage *stage = new_stage(false, 15);
  run_launch(stage, submit(stage, FIRST, STREAM_LEGACY, 0), 2);
  assert_int_equal(finish(stage).status, VERDICT_CONFIRMED);
}

TEST(probes_are_switched_off_once_it_is_confirmed) {
  Stage *stage = new_stage(false, 11);
  run_launch(stage, submit(stage, FIRST, STREAM_LEGACY, 0), 1);
  assert_true(read_log(&stage->reader));
  assert_int_equal(stage->reader.log->switches, 0);
  run_launch(stage, submit(stage, FIRST, STREAM_LEGACY, 0), 2);
  assert_true(read_log(&stage->reader));
  assert_true(stage->reader.log->switches == (UINT64_C(1) << SWITCH_OF_ALL | 1));
  finish(stage);
}

TEST(the_log_goes_round_and_says_when_it_sampled) {
  Stage *stage = new_stage(false, 11);
  uint32_t serial = submit(stage, FIRST, STREAM_LEGACY, 0);
  mark(stage, PROBE_BEGIN, serial);
  while (stage->tickets < LOG_SIZE + 1000) {
    pass_lock(stage, 11, 0);
    assert_true(read_log(&stage->reader));
    assert_false(read_log(&stage->reader));
  }
  write_record(stage,
               (LogRecord){.probe = PROBE_END, .block_barriers = serial, .warp_barriers = 5});
  Verdict verdict = finish(stage);
  assert_int_equal(verdict.status, VERDICT_NOT_REPRODUCED);
  assert_holds(verdict.evidence, "sampled, down to one address in 32");
  assert_int_equal(stage->run.tally.events, (stage->tickets - 2) / 3 * 4);
}

TEST(a_launch_waits_until_the_host_has_announced_it) {
  Stage *stage = new_stage(false, 11);
  run_launch(stage, 1, 2);
  assert_false(read_log(&stage->reader));
  submit(stage, FIRST, STREAM_LEGACY, 0);
  assert_int_equal(finish(stage).status, VERDICT_CONFIRMED);
}

typedef struct {
  OrderKind kind;
  uint64_t stream;
  StreamKind stream_kind;
  uint64_t event;
} HostCall;

// Whether two one-thread launches race, with these calls between them.
static bool race(StreamKind kind, uint64_t second_stream, uint64_t second_graph, size_t count,
                 const HostCall *calls) {
  Stage *stage = new_stage(false, 11);
  run_launch(stage, submit(stage, FIRST, kind, 1), 1);
  for (size_t i = 0; i < count; i++)
    host_call(stage, calls[i].kind, calls[i].stream, calls[i].stream_kind, calls[i].event);
  run_launch(stage, submit(stage, second_stream, kind, second_graph), 1);
  return finish(stage).status == VERDICT_CONFIRMED;
}

#define RACE_DESPITE(kind, ...)                                                                    \
  race(kind, SECOND, 0, COUNT_OF(((HostCall[]){__VA_ARGS__})), (HostCall[]){__VA_ARGS__})

TEST(streams_and_graph_instances_order_their_own_launches) {
  assert_false(race(STREAM_BLOCKING, FIRST, 0, 0, NULL));
  assert_true(race(STREAM_BLOCKING, SECOND, 0, 0, NULL));
  assert_false(race(STREAM_BLOCKING, SECOND, 1, 0, NULL));
  assert_true(race(STREAM_BLOCKING, SECOND, 2, 0, NULL));
}

TEST(events_and_waits_order_only_what_they_name) {
  const StreamKind kind = STREAM_NON_BLOCKING;
  assert_false(RACE_DESPITE(kind, {STREAM_RECORDS_EVENT, FIRST, kind, EVENT},
                            {STREAM_AWAITS_EVENT, SECOND, kind, EVENT}));
  assert_true(RACE_DESPITE(kind, {STREAM_AWAITS_EVENT, SECOND, kind, EVENT},
                           {STREAM_RECORDS_EVENT, FIRST, kind, EVENT}));
  assert_true(RACE_DESPITE(kind, {STREAM_RECORDS_EVENT, THIRD, kind, EVENT},
                           {STREAM_AWAITS_EVENT, SECOND, kind, EVENT}));
  assert_false(RACE_DESPITE(kind, {STREAM_RECORDS_EVENT, FIRST, kind, EVENT},
                            {HOST_AWAITS_EVENT, 0, kind, EVENT}));
  assert_false(RACE_DESPITE(kind, {HOST_AWAITS_STREAM, FIRST, kind, 0}));
  assert_true(RACE_DESPITE(kind, {HOST_AWAITS_STREAM, THIRD, kind, 0}));
  assert_false(RACE_DESPITE(kind, {HOST_AWAITS_ALL, 0, kind, 0}));
}

TEST(the_legacy_stream_orders_only_blocking_streams) {
  assert_false(RACE_DESPITE(STREAM_BLOCKING, {STREAM_GETS_WORK, THIRD, STREAM_LEGACY, 0}));
  assert_true(RACE_DESPITE(STREAM_NON_BLOCKING, {STREAM_GETS_WORK, THIRD, STREAM_LEGACY, 0}));
}

static bool graph_races(uint64_t unordered_kernels) {
  Stage *stage = new_stage(false, 11);
  PUSH(&arena, stage->work.launches, stage->run.launches.items[0]);
  stage->work.launches.items[0].record.unordered_kernels = 3;
  stage->work.launches.items[1].record.unordered_kernels = unordered_kernels;
  mark(stage, PROBE_BEGIN, submit(stage, FIRST, STREAM_BLOCKING, 1));
  pass_lock(stage, 500, 0);
  pass_lock(stage, 501, 0);
  return finish(stage).status == VERDICT_CONFIRMED;
}

TEST(the_nodes_of_a_graph_race_only_on_parallel_branches) {
  assert_false(graph_races(2));
  assert_true(graph_races(3));
}

// The first launch of one stream has ended, and its second runs beside another stream's.
static bool ambiguous_grid_races(uint32_t grid) {
  Stage *stage = new_stage(false, 11);
  run_launch(stage, submit(stage, FIRST, STREAM_BLOCKING, 0), 1);
  mark(stage, PROBE_BEGIN, submit(stage, FIRST, STREAM_BLOCKING, 0));
  mark(stage, PROBE_BEGIN, submit(stage, SECOND, STREAM_BLOCKING, 0));
  pass_lock(stage, grid, 0);
  return finish(stage).status == VERDICT_CONFIRMED;
}

TEST(a_grid_of_either_of_two_launches_gets_the_order_of_both) {
  assert_false(ambiguous_grid_races(21));
  assert_true(ambiguous_grid_races(31));
  assert_false(ambiguous_grid_races(500));
}

TEST(a_race_that_no_finding_names_becomes_one) {
  Stage *stage = new_stage(true, 11);
  mark(stage, PROBE_BEGIN, submit(stage, FIRST, STREAM_LEGACY, 0));
  for (uint16_t thread = 0; thread < 3; thread++) {
    pass_lock(stage, 11, thread);
    write_record(stage, (LogRecord){MUTEX + 8, STORE_OUTSIDE, thread, thread, .grid = 11});
  }
  record_memory(&stage->reader.recorder, (MemoryRecord){MUTEX, 64, false});
  finish(stage);
  Report found = {0};
  add_dynamic_races(&arena, &stage->run, &stage->report, INPUTS_GIVEN, &found);
  assert_int_equal(found.findings.count, 1);
  assert_int_equal(found.findings.items->at.line, 13);
  assert_holds(found.findings.items->verdict.evidence, "byte 8 of the 64 allocated at 0x1000");
  assert_holds(found.findings.items->verdict.evidence, "no __syncwarp()");
}

// Each thread has an mbarrier of its own. One that lost its address would share another's.
TEST(the_operands_of_threads_that_interleave_stay_apart) {
  enum { THREADS = 4000, BLOCK = 37, INIT = FIRST_PROBE };
  Stage *stage = stage_for(".version 8.0\n.target sm_90\n.entry push() {\n.reg .b32 %r;\n"
                           ".loc 1 11 1\nmbarrier.init.shared.b64 [%r], 1;\nret;\n}\n"
                           ".file 1 \"a.cu\"\n",
                           true, 11);
  mark(stage, PROBE_BEGIN, submit(stage, FIRST, STREAM_LEGACY, 0));
  for (unsigned i = 0; i < 2 * THREADS; i++) {
    bool is_count = i >= THREADS;
    write_record(stage, (LogRecord){.address = SHARED_ADDRESS | (is_count ? 1 : 8 + 8 * i),
                                    .probe = INIT,
                                    .value = is_count ? PTX_NUMBER + LAST_OPERAND : PTX_ON_MBARRIER,
                                    .thread = (uint16_t)(i % THREADS % BLOCK),
                                    .block = i % THREADS / BLOCK,
                                    .grid = 11});
  }
  assert_true(read_log(&stage->reader));
  MbarrierState seen;
  for (uint32_t i = 0; i < THREADS; i++)
    assert_true(look_at_mbarrier(stage->reader.recorder.detector,
                                 LAST(stage->reader.grids.grids).number, i / BLOCK, 8 + 8 * i,
                                 &seen));
  finish(stage);
}

TEST(an_array_that_is_handed_off_is_favoured_over_the_bulk) {
  const char *ptx =
      ".version 8.0\n.target sm_75\n.global .u32 bulk[64], early[64], handed[64], flag;\n"
      ".entry push() {\n.reg .b32 %r<3>; .reg .b64 %walker;\n.loc 1 20 1\n"
      "st.global.u32 [early], %r1;\nbar.sync 0;\nld.global.u32 %r1, [bulk];\n"
      "st.global.u32 [handed], %r1;\nmembar.gl;\nst.volatile.global.u32 [flag], %r1;\n"
      "mov.u64 %walker, handed;\nld.global.u32 %r2, [%walker];\nadd.u64 %walker, %walker, 4;\n"
      "st.global.u32 [bulk+4], %r2;\nret;\n}\n.file 1 \"a.cu\"\n";
  Stage *stage = stage_for(ptx, true, 11);
  unsigned favoured = 0;
  EACH (probe, stage->reader.recorder.probes) {
    if (!*probe || !(*probe)->is_favoured)
      continue;
    assert_string_equal((*probe)->variable->name, "handed");
    favoured++;
  }
  assert_int_equal(favoured, 2);
  finish(stage);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LISTED(a_verdict_names_both_accesses_and_the_missing_edge),
      LISTED(a_fence_travels_in_the_record_of_the_read_before_it),
      LISTED(a_line_that_the_compiler_moved_is_still_found),
      LISTED(probes_are_switched_off_once_it_is_confirmed),
      LISTED(the_log_goes_round_and_says_when_it_sampled),
      LISTED(a_launch_waits_until_the_host_has_announced_it),
      LISTED(streams_and_graph_instances_order_their_own_launches),
      LISTED(events_and_waits_order_only_what_they_name),
      LISTED(the_legacy_stream_orders_only_blocking_streams),
      LISTED(the_nodes_of_a_graph_race_only_on_parallel_branches),
      LISTED(a_grid_of_either_of_two_launches_gets_the_order_of_both),
      LISTED(a_race_that_no_finding_names_becomes_one),
      LISTED(the_operands_of_threads_that_interleave_stay_apart),
      LISTED(an_array_that_is_handed_off_is_favoured_over_the_bulk),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
