// One kernel with one loop and one finding, and a launch of it, for the tests of judgement.
#ifndef CUDALINT_VERIFIER_SCENE_H
#define CUDALINT_VERIFIER_SCENE_H

#include "tests/ptx/testing.h"
#include "verifier/judge/observation.h"

#define UNTIL_SET "setp.eq.u32 %p1, %r1, 0; @%p1 bra L;"
#define LOCK_LOOP "L: atom.global.cas.b32 %r1, [%rd1], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra L;"
#define FLAG_LOOP "L: ld.volatile.global.u32 %r1, [%rd1];" UNTIL_SET
#define SHARED_LOOP "L: ld.volatile.shared.u32 %r1, [%rd1];" UNTIL_SET
#define WEAK_LOOP "L: ld.global.u32 %r1, [%rd1];" UNTIL_SET
#define HOISTED_LOOP "ld.global.u32 %r1, [%rd1]; L:" UNTIL_SET
#define BARE_LOOP "L: bra L;"
#define NO_LOOP ""

typedef struct {
  Report report;
  Finding *finding;
  WatchPlan *plan;
  SeenLaunch launch;
} Scene;

// The kernel is lines 10 to 20 of a.cu, and `body` comes from line 12.
static inline Scene *scene_of(const char *rule, const char *body) {
  Scene *scene = NEW(&arena, Scene);
  Span line = {"a.cu", 12, 1, 12, 30};
  PUSH(&arena, scene->report.findings,
       (Finding){.rule = rule, .severity = SEVERITY_ERROR, .at = line});
  scene->finding = scene->report.findings.items;
  PUSH(&arena, scene->finding->kernels, "ns::push");
  PUSH(&arena, scene->finding->sites, (Site){.role = SITE_POLL, .at = line, .name = "mutex"});
  PUSH(&arena, scene->report.files, (FileResult){.file = "a.cu"});
  PUSH(&arena, scene->report.files.items->kernels,
       (Kernel){.name = "ns::push", .at = {"a.cu", 10, 1, 20, 2}});
  const char *text = arena_printf(&arena,
                                  ".version 8.0\n.target sm_75\n.entry _ZN2ns4pushEPi() {\n"
                                  ".reg .pred %%p<4>; .reg .b32 %%r<8>; .reg .b64 %%rd<4>;\n"
                                  ".loc 1 10 0\nmov.u32 %%r2, 0; mov.u64 %%rd1, 0;\n"
                                  ".loc 1 12 1\n%s\n.loc 1 20 1\nret;\n}\n.file 1 \"a.cu\"\n",
                                  body);
  assert_null(plan_module(&arena, text, &scene->report, &scene->plan));
  scene->launch = (SeenLaunch){.symbol = "_ZN2ns4pushEPi",
                               .api = "cuLaunchKernel",
                               .record = {.grid = {2, 1, 1}, .block = {8, 8, 1}},
                               .plan = scene->plan,
                               .kernel = scene->plan->kernels.items,
                               .count = 1};
  return scene;
}

static inline void add_writer(Scene *scene) {
  PUSH(&arena, scene->finding->sites, (Site){.role = SITE_WRITER, .at = scene->finding->at});
}

// Threads 3, 1 and 2 of block 0, which read 1 from a location that holds `actual`.
static inline StalledThreads waiters_in(const Scene *scene, uint64_t actual) {
  StalledThreads waiters = {
      .loop = scene->plan->waits.items[0], .launch = &scene->launch, .count = 3};
  for (uint32_t i = 0; i < 3; i++)
    PUSH(
        &arena, waiters.samples,
        (WaitSample){
            .thread = (i + 2) % 3 + 1, .address = 0x700, .seen = 1, .reread = 1, .actual = actual});
  return waiters;
}

#endif
