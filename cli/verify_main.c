// cudalint-verify: reads findings as JSON, and prints them again with verdicts.
#include "cli/closing.h"
#include "cli/launcher.h"
#include "cli/publish.h"
#include "common/base/process.h"
#include "verifier/build/harness.h"
#include "verifier/verify.h"
#include "verifier/watch/guard.h"

static const char usage[] =
    "usage: cudalint-verify --findings FILE.json [options] [-- NVCC FLAGS]\n"
    "\n"
    "Runs the kernels that `cudalint --format json` flagged, and gives each finding a verdict.\n"
    "`cudalint verify FILE.cu` does both steps.\n"
    "\n"
    "  --findings FILE      the findings, as JSON\n"
    "  --format FORMAT      text, json, sarif, github or gitlab\n";

static const char *check_options(Arena *arena, const Options *options) {
  Strings words = {0};
  if (!options->findings_path)
    return "--findings FILE.json is needed; `cudalint verify FILE.cu` makes the findings itself";
  if (options->verify.run_command && !*options->verify.run_command)
    return "--run needs a command";
  if (options->verify.run_command && options->verify.program_arguments)
    return "--args does not go with --run; put the arguments in the command";
  if (options->verify.run_command && options->verify.launches.count)
    return "--launch does not go with --run, whose program launches its own kernels";
  if (options->verify.program_arguments &&
      !split_words(arena, options->verify.program_arguments, &words))
    return "--args has a quote that is not closed";
  words.count = 0;
  if (options->launcher && (!split_words(arena, options->launcher, &words) || !words.count))
    return "--launcher needs a command, with its quotes closed";
  return NULL;
}

static int run(Arena *arena, int count, char **words) {
  Options options = {0};
  Report report = {0};
  const char *problem = parse_options(arena, count, words, &options);
  if (!problem && (options.help || options.version)) {
    if (options.help)
      printf("%s%s", usage, verify_options_help);
    else
      puts("cudalint-verify " CUDALINT_VERSION);
    return EXIT_CLEAN;
  }
  problem = problem ? problem : check_options(arena, &options);
  problem = problem ? problem : read_report(arena, options.findings_path, &report);
  EACH (launch, options.verify.launches)
    problem = problem ? problem : check_launch_option(arena, *launch, &report);
  if (problem) {
    say("%s", problem);
    return EXIT_TROUBLE;
  }
  const char *folder = continue_under_guard(arena);
  bool is_done = options.launcher ? verify_through_launcher(arena, &options, count, words, &report)
                                  : verify_report(arena, &options.verify, folder, &report);
  int status =
      close_run(&report, &options, publish_report(&(Sources){.arena = arena}, &report, &options));
  return is_done ? status : EXIT_TROUBLE;
}

int main(int count, char **words) {
  Arena arena = {0};
  int status = run(&arena, count - 1, words + 1);
  arena_free(&arena);
  return status;
}
