// The pipeline: sort the files into programs, build each, run it as often as its findings need, and
// judge.
#include "verifier/verify.h"

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/nvcc/gpu.h"
#include "verifier/build/harness.h"
#include "verifier/build/nvcc.h"
#include "verifier/build/programs.h"
#include "verifier/gpu/watch.h"
#include "verifier/host/touches.h"
#include "verifier/judge/evidence.h"
#include "verifier/judge/outcome.h"
#include "verifier/judge/race_verdicts.h"
#include "verifier/judge/stream_verdicts.h"
#include "verifier/judge/verdicts.h"
#include "verifier/replay.h"
#include "verifier/sim/simulate.h"
#include "verifier/watch/symptoms.h"

// In seconds. A built program is often a whole test suite.
enum { SOURCE_TIMEOUT = 30, COMMAND_TIMEOUT = 600 };
// Further seeds are tried only after runs that took less than this in all.
enum { USUAL_SEEDS = 3, SECONDS_FOR_SEEDS = 2 };

typedef struct {
  Arena *arena;
  const VerifyOptions *options;
  const char *folder;
  Report *report;
  unsigned capability; // 0 if nothing can run kernels.
  const char *runtime; // The stand-in library if they are simulated, or NULL.
  const char *no_gpu;  // The reason to give for not running.
  size_t runs;
} Verification;

static unsigned target_of(const Verification *job, const Program *program) {
  SourceFlags flags = {0};
  read_flags(job->arena, (FlagLine){.words = job->options->nvcc_flags}, &flags);
  return flags.lowest_target ? flags.lowest_target : stated_target(program);
}

static void offer(Finding *finding, Verdict verdict) {
  finding->verdict = stronger_verdict(finding->verdict, verdict);
}

static void leave_open(Finding *finding, const char *reason) {
  if (finding->verdict.status == VERDICT_NONE)
    finding->verdict = (Verdict){.status = VERDICT_INCONCLUSIVE, .evidence = reason};
}

static void note_gaps(const Verification *job, const Observation *run) {
  const SeenLaunch *unwatched = NULL;
  EACH (launch, run->launches)
    unwatched = launch->obstacle ? launch : unwatched;
  const char *interruption = describe_interruption(job->arena, run);
  if (run->trouble)
    say("%s", run->trouble);
  if (interruption)
    say("%s", interruption);
  note_ending(job->arena, &job->report->run, run);
  if (run->unmodelled)
    say("%s", run->unmodelled);
  if (unwatched && job->options->watch_all)
    say("kernel '%s' was not watched: %s", kernel_name(job->arena, unwatched->symbol),
        unwatched->obstacle);
}

static void add_events(Run *run, const Observation *logged) {
  run->events += logged->tally.events;
  if (logged->tally.sampling_level > run->sampling_level)
    run->sampling_level = logged->tally.sampling_level;
}

// With several programs, the exit code is that of the first that did not return 0.
static void add_to_run(Verification *job, const Observation *native) {
  Run *run = &job->report->run;
  if (!job->runs++ || (run->exited && !run->exit_code)) {
    run->exited = native->ending == ENDING_EXIT;
    run->exit_code = native->status;
  }
  EACH (launch, native->launches) {
    run->kernels_launched += launch->count;
    run->kernels_watched += launch->obstacle ? 0 : launch->count;
  }
  note_gaps(job, native);
}

static const char *observe(const Verification *job, RunRequest request,
                           const Observation **result) {
  Observation *observation = NEW(job->arena, Observation);
  *result = observation;
  const char *problem = job->runtime
                            ? simulate(job->arena, &request, NULL, observation)
                            : watch_on_gpu(job->arena, &request, job->capability, observation);
  job->report->run.instructions += observation->instructions;
  job->report->run.seconds += observation->seconds;
  return problem;
}

static bool has_only_races(const Report *report) {
  EACH (finding, report->findings)
    if (!needs_log(finding))
      return false;
  return true;
}

static const char *watch_for_hangs(Verification *job, RunRequest request, Attempt *attempt) {
  request.watch_all = job->options->seeks_hangs;
  const char *problem = observe(job, request, &attempt->native);
  if (problem)
    return problem;
  add_to_run(job, attempt->native);
  request.watch_all = false;
  if (needs_lockstep_run(attempt)) {
    say_progress("running it again with pre-Volta scheduling");
    RunRequest lockstep = request;
    lockstep.schedule = SCHEDULE_LOCKSTEP;
    problem = observe(job, lockstep, &attempt->lockstep);
  }
  if (!problem && needs_unwatched_run(attempt)) {
    say_progress("running it again without probes");
    request.patience = attempt->native->longest_launch * 1.25 + 0.5;
    problem = observe(job, request, &attempt->unwatched);
  }
  return problem;
}

// The probes for hangs must not disturb what a poll reads, so races have a run of their own.
static const char *watch_for_races(Verification *job, RunRequest request, Attempt *attempt) {
  request.logs = true;
  request.watch_all = job->options->seeks_races;
  if (attempt->native)
    say_progress("running it again to log its accesses");
  // Nothing ends a hang in this run, so it gets little more time than the first took to reach it.
  if (attempt->native && attempt->native->ending == ENDING_HANG)
    request.timeout = 2 * attempt->native->seconds + 1;
  const char *problem = observe(job, request, &attempt->logged);
  if (problem)
    return problem;
  const Observation *logged = attempt->logged;
  add_events(&job->report->run, logged);
  if (!attempt->native)
    add_to_run(job, attempt->native = logged);
  else if (attempt->native->ending == ENDING_EXIT)
    note_gaps(job, logged);
  const char *coverage = describe_coverage(job->arena, &logged->tally);
  if (coverage && request.watch_all)
    say("%s", coverage);
  if (!needs_delayed_run(attempt))
    return NULL;
  say_progress("running it again with the flagged acquires held back");
  request.delays = true;
  request.watch_all = false;
  return observe(job, request, &attempt->delayed);
}

// The simulator disturbs nothing, so one run shows both hangs and races.
static const char *simulate_attempt(Verification *job, RunRequest request, Attempt *attempt) {
  request.watch_all = job->options->seeks_races;
  request.logs = request.watch_all || needs_logged_run(attempt);
  const char *problem = observe(job, request, &attempt->native);
  if (problem)
    return problem;
  attempt->logged = request.logs ? attempt->native : NULL;
  if (request.seed == 1 || job->options->seed) {
    add_to_run(job, attempt->native);
    add_events(&job->report->run, attempt->native);
  } else {
    note_ending(job->arena, &job->report->run, attempt->native);
  }
  request.logs = false;
  request.schedule = SCHEDULE_LOCKSTEP;
  return needs_lockstep_run(attempt) ? observe(job, request, &attempt->lockstep) : NULL;
}

static const char *run_attempt(Verification *job, Strings command, unsigned seed,
                               Attempt *attempt) {
  const VerifyOptions *options = job->options;
  double usual = options->run_command ? COMMAND_TIMEOUT : SOURCE_TIMEOUT;
  RunRequest request = {.command = command,
                        .report = attempt->report,
                        .skipped_kernels = attempt->skipped_kernels,
                        .stand_in_folder = job->folder,
                        .is_prebuilt = options->run_command,
                        .seed = seed,
                        .jobs = options->jobs,
                        .timeout = options->timeout > 0 ? options->timeout : usual};
  const char *subject = attempt->synthetic_launch ? attempt->synthetic_launch : "the program";
  if (job->runtime) {
    say_progress("simulating %s, with seed %u", subject, seed);
    return simulate_attempt(job, request, attempt);
  }
  say_progress("running %s", subject);
  bool wants_races = options->seeks_races || needs_logged_run(attempt);
  if (wants_races && has_only_races(attempt->report) && !options->seeks_hangs)
    return watch_for_races(job, request, attempt);
  const char *problem = watch_for_hangs(job, request, attempt);
  if (problem || !attempt->native->launches.count)
    return problem;
  bool has_ended =
      attempt->native->ending == ENDING_EXIT || attempt->native->ending == ENDING_SIGNAL;
  return needs_logged_run(attempt) || (options->seeks_races && has_ended)
             ? watch_for_races(job, request, attempt)
             : NULL;
}

static void judge_attempt(Verification *job, Program *program, const Attempt *attempt,
                          const HarnessLaunch *launch, const char *replay) {
  EACH (finding, program->report.findings) {
    if (launch && !launch_reaches(launch, finding))
      continue;
    Verdict verdict = verdict_for(job->arena, attempt, finding);
    verdict.replay = replay;
    offer(finding, verdict);
  }
  Finding hang;
  if (job->options->seeks_hangs && find_dynamic_hang(job->arena, attempt, &hang))
    PUSH(job->arena, job->report->findings, hang);
  if (job->options->seeks_races && attempt->logged) {
    add_dynamic_races(job->arena, attempt->logged, attempt->report, attempt->inputs, job->report);
    add_clashes(job->arena, attempt->logged, attempt->report, job->report);
  }
  EACH (finding, job->report->findings)
    if (finding->verdict.status && !finding->verdict.replay)
      finding->verdict.replay = replay;
}

static bool may_show_more(const Verification *job, const Program *program, const Observation *run) {
  bool is_open = job->options->watch_all;
  EACH (finding, program->report.findings)
    is_open |= finding->verdict.status != VERDICT_CONFIRMED;
  return is_open && run->launches.count &&
         (run->ending == ENDING_EXIT || run->ending == ENDING_SIGNAL);
}

// A hang ends its process, so the program is run again without the kernels that have hung.
static const char *look_past_hangs(Verification *job, Program *program, Strings command,
                                   const Attempt *first, const char *replay) {
  enum { MOST_SKIPPED = 4 };
  Attempt attempt = *first;
  Run run = job->report->run;
  const char *problem = NULL;
  while (!problem && attempt.native->ending == ENDING_HANG &&
         attempt.skipped_kernels.count < MOST_SKIPPED) {
    Strings skipped = attempt.skipped_kernels;
    EACH (launch, attempt.native->launches)
      if (launch->is_unfinished && !lists_text(skipped, launch->symbol))
        PUSH(job->arena, skipped, launch->symbol);
    bool is_needed = false;
    EACH (finding, program->report.findings)
      is_needed |= lies_past_hang(finding, skipped);
    if (!is_needed || skipped.count == attempt.skipped_kernels.count)
      break;
    say_progress("running it again without the kernel that hangs");
    attempt = (Attempt){first->report, .target = first->target, .skipped_kernels = skipped};
    problem = run_attempt(job, command, job->options->seed ? job->options->seed : 1, &attempt);
    EACH (finding, program->report.findings) {
      if (problem || !lies_past_hang(finding, skipped))
        continue;
      finding->verdict = verdict_for(job->arena, &attempt, finding);
      finding->verdict.replay = replay;
    }
  }
  job->report->run = run;
  return problem;
}

// `launch` is NULL for a program with its own main.
static const char *try_program(Verification *job, Program *program, Strings command,
                               const HarnessLaunch *launch) {
  const VerifyOptions *options = job->options;
  double deadline = job->report->run.seconds + (double)SECONDS_FOR_SEEDS;
  for (unsigned seed = options->seed ? options->seed : 1;; seed++) {
    Attempt attempt = {.report = &program->report,
                       .target = target_of(job, program),
                       .synthetic_launch = launch ? launch->text : NULL,
                       .inputs = launch ? launch->inputs : INPUTS_GIVEN};
    const char *problem = run_attempt(job, command, seed, &attempt);
    if (problem)
      return problem;
    // The shell's statuses for a command that it cannot run or find.
    const Observation *native = attempt.native;
    if (job->options->run_command && native->trouble && native->ending == ENDING_EXIT &&
        (native->status == 126 || native->status == 127))
      return arena_printf(job->arena, "the shell could not run '%s'", job->options->run_command);
    const char *replay =
        job->runtime ? replay_command(job->arena, options, &program->report, seed) : NULL;
    judge_attempt(job, program, &attempt, launch, replay);
    if (native->ending == ENDING_HANG && !launch)
      return look_past_hangs(job, program, command, &attempt, replay);
    if (!job->runtime || options->seed || seed == USUAL_SEEDS ||
        job->report->run.seconds > deadline || !may_show_more(job, program, native))
      return NULL;
  }
}

static const char *try_command(Verification *job, Program *program) {
  Strings command = {0};
  PUSH(job->arena, command, "/bin/sh");
  PUSH(job->arena, command, "-c");
  const VerifyOptions *options = job->options;
  PUSH(job->arena, command,
       options->shard ? arena_printf(job->arena, "export CUDALINT_SHARD=%u CUDALINT_SHARDS=%u; %s",
                                     options->shard, options->shard_count, options->run_command)
                      : options->run_command);
  if (job->capability)
    return try_program(job, program, command, NULL);
  note_shortfall(&job->report->run, RUN_NOT_RUN, job->no_gpu);
  return NULL;
}

static const char *read_ptx_alone(const Verification *job, Program *program, const Build *build) {
  bool has_poll = false;
  EACH (finding, program->report.findings)
    has_poll |= symptom_of(finding) == SYMPTOM_POLL;
  for (size_t i = 0; has_poll && i < build->units.count; i++) {
    const char *text = NULL;
    WatchPlan *plan = NULL;
    if (is_host_unit(build, i))
      continue;
    const char *problem = build_ptx(job->arena, build, i, &text);
    problem = problem ? problem : plan_module(job->arena, text, &program->report, &plan);
    if (problem)
      return problem;
    EACH (finding, program->report.findings) {
      Verdict verdict = verdict_from_ptx(job->arena, plan, finding, job->no_gpu);
      if (verdict.evidence != job->no_gpu)
        offer(finding, verdict);
    }
  }
  return NULL;
}

static const char *build_and_try(Verification *job, Program *program, const Build *build,
                                 HarnessLaunches launches) {
  Arena *arena = job->arena;
  const char *executable = NULL, *problem = build_executable(arena, build, &executable);
  Strings command = {0};
  PUSH(arena, command, executable);
  if (problem)
    return problem;
  if (!build->harness) {
    const char *arguments = job->options->program_arguments;
    split_words(arena, arguments ? arguments : "", &command);
    return try_program(job, program, command, NULL);
  }
  PUSH(arena, command, NULL);
  for (size_t i = 0; i < launches.count && !problem; i++) {
    LAST(command) = arena_printf(arena, "%zu", i);
    problem = try_program(job, program, command, &launches.items[i]);
  }
  return problem;
}

// In a file with no main, what no launch reaches is left unjudged.
static void note_undriven(Verification *job, Program *program, HarnessLaunches launches) {
  const FileResult *file = program->report.files.items;
  EACH (finding, program->report.findings) {
    if (finding->verdict.status != VERDICT_NONE)
      continue;
    leave_open(finding, why_not_driven(job->arena, file, finding));
    if (symptom_of(finding) != SYMPTOM_NONE && !has_header_suffix(file->file))
      note_shortfall(&job->report->run, RUN_NOT_RUN, finding->verdict.evidence);
  }
  if (job->options->watch_all && !job->options->launches.count &&
      launches.count < file->kernels.count && !has_header_suffix(file->file))
    note_shortfall(&job->report->run, RUN_NOT_RUN,
                   arena_printf(job->arena,
                                "nothing instantiates some kernels of %s; use --launch or --run",
                                file->file));
}

// NULL if the host's accesses need not be watched.
static const char *host_library_for(const Verification *job, const Program *program) {
  bool is_needed = job->options->seeks_races;
  EACH (finding, program->report.findings)
    is_needed |= is_about_streams(finding);
  return is_needed ? own_file(job->arena, HOST_LIBRARY) : NULL;
}

static const char *try_source(Verification *job, Program *program) {
  Arena *arena = job->arena;
  const FileResult *first = program->report.files.items;
  Build build =
      build_of(arena, program, job->options->nvcc_flags, job->runtime ? 0 : job->capability);
  build.folder = job->folder;
  build.runtime = job->runtime;
  HarnessLaunches launches = {0};
  if (!first->has_main) {
    launches = choose_launches(arena, first, &program->report, job->options->launches,
                               job->options->watch_all);
    build.harness = harness_source(arena, launches);
  } else {
    build.host_library = host_library_for(job, program);
  }
  bool has_work = first->has_main ? program->report.findings.count || job->options->watch_all
                                  : launches.count > 0;
  if (!job->capability)
    return find_nvcc(arena) ? read_ptx_alone(job, program, &build) : NULL;
  if (has_work && !find_nvcc(arena))
    return "nvcc was not found; install the CUDA Toolkit, or set CUDA_HOME";
  const char *problem = has_work ? build_and_try(job, program, &build, launches) : NULL;
  if (!problem && !first->has_main)
    note_undriven(job, program, launches);
  return problem;
}

static bool verify_program(Verification *job, Program *program) {
  const char *problem = (job->options->run_command ? try_command : try_source)(job, program);
  if (problem) {
    say("%s", problem);
    note_shortfall(&job->report->run, RUN_NOT_RUN, problem);
  }
  for (size_t i = 0; i < program->report.findings.count; i++) {
    Finding *finding = &program->report.findings.items[i];
    if (problem)
      leave_open(finding, problem);
    offer(&job->report->findings.items[program->origin.items[i]], finding->verdict);
  }
  return !problem;
}

static const char *find_simulator(Verification *job) {
  const char *library = own_file(job->arena, SIM_LIBRARY);
  if (!job->options->run_command && !find_nvcc(job->arena))
    return "the simulator needs nvcc; install the CUDA Toolkit, or set CUDA_HOME";
  if (!exists(library))
    return "the simulator needs " SIM_LIBRARY
           "; build cudalint where the CUDA Toolkit is installed";
  job->runtime = library;
  job->capability = SIM_CAPABILITY;
  return offer_stand_in(job->arena, job->folder);
}

// Returns NULL, or why nothing can run kernels.
static const char *choose_backend(Verification *job) {
  Backend wanted = job->options->backend;
  const char *no_gpu = wanted == BACKEND_SIM ? NULL : find_gpu(job->arena, &job->capability);
  if (no_gpu)
    say("no GPU: %s", no_gpu);
  if (wanted == BACKEND_GPU || (wanted == BACKEND_AUTO && !no_gpu))
    return no_gpu ? "there is no GPU here, so nothing was run" : NULL;
  const char *no_simulator = find_simulator(job);
  if (no_simulator)
    say("%s", no_simulator);
  return no_simulator && no_gpu
             ? arena_printf(job->arena, "there is no GPU here, and %s", no_simulator)
             : no_simulator;
}

bool verify_report(Arena *arena, const VerifyOptions *options, const char *folder, Report *report) {
  Verification job = {.arena = arena, .options = options, .folder = folder, .report = report};
  const char *absence = job.no_gpu = choose_backend(&job);
  bool is_done = !absence || options->backend == BACKEND_AUTO;
  report->run = (Run){.backend = absence ? "none" : job.runtime ? "sim" : "gpu"};
  Programs programs = {0};
  if (options->run_command)
    PUSH(arena, programs, whole_program(arena, report));
  else if (is_done)
    programs = find_programs(arena, report);
  EACH (finding, report->findings)
    finding->verdict = (Verdict){0};
  EACH (program, programs)
    is_done &= verify_program(&job, program);
  const char *unbuilt = absence ? absence : "none of the files given builds this code; use --run";
  bool is_needed = options->watch_all || options->launches.count;
  EACH (finding, report->findings) {
    is_needed |= symptom_of(finding) != SYMPTOM_NONE;
    leave_open(finding, unbuilt);
    finding->verdict.backend = report->run.backend;
  }
  if (!job.runs && is_needed) {
    note_shortfall(&report->run, RUN_NOT_RUN, unbuilt);
  } else if (!job.runs && !report->run.status) {
    report->run.status = RUN_NOT_RUN;
    report->run.reason = "there are no findings; --all watches every kernel";
    say("nothing was run, since %s", report->run.reason);
  }
  sort_findings(report);
  return is_done;
}
