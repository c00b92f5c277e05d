// cudalint-verify: reads findings as JSON, and prints them again with verdicts.
#include "cli/closing.h"
#include "cli/launcher.h"
#include "cli/publish.h"
#include "common/base/process.h"
#include "common/report/json.h"
#include "verifier/build/harness.h"
#include "verifier/build/nvcc.h"
#include "verifier/deep/deep.h"
#include "verifier/verify.h"
#include "verifier/watch/guard.h"

#include <err.h>
#include <string.h>

static const char usage[] =
    "usage: cudalint-verify --findings FILE.json [options] [-- NVCC FLAGS]\n"
    "\n"
    "Runs the kernels that `cudalint --format json` flagged, and gives each finding a verdict.\n"
    "`cudalint verify FILE.cu` does both steps.\n"
    "\n"
    "  --findings FILE      the findings, as JSON\n"
    "  --format FORMAT      text, json, sarif, github, gitlab or html\n";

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

static int serve_deep_tier(Arena *arena) {
  static const EmbeddedFile no_headers[] = {{0}};
  if (!find_nvcc(arena))
    errx(EXIT_TROUBLE, "--deep needs nvcc; install the CUDA Toolkit, or set CUDA_HOME");
  json_t *request = json_loadf(stdin, 0, NULL), *member = NULL, *answer = json_array();
  DeepOptions options = {continue_under_guard(arena),
                         strings_from_json(arena, json_object_get(request, "flags")),
                         .jobs = (unsigned)json_integer_value(json_object_get(request, "jobs"))};
  if (json_is_true(json_object_get(request, "cache")))
    options.cache = open_cache(arena, no_headers, "/proc/self/exe");
  DeepUnits units = {0};
  bool is_valid = options.jobs;
  EACH_MEMBER (member, request, "units") {
    DeepUnit unit = {.stamp = get_text(arena, member, "stamp")};
    is_valid &= !report_from_json(arena, json_object_get(member, "report"), &unit.report) &&
                unit.report.files.count == 1;
    PUSH(arena, units, unit);
  }
  if (is_valid)
    examine_deeply(arena, &options, units);
  EACH (unit, units)
    json_array_append_new(answer, report_to_json(&unit->report));
  is_valid = is_valid && !json_dumpf(answer, stdout, JSON_COMPACT);
  json_decref(answer);
  json_decref(request);
  return is_valid ? EXIT_CLEAN : EXIT_TROUBLE;
}

int main(int count, char **words) {
  outlive_closed_pipes();
  Arena arena = {0};
  int status = count == 2 && !strcmp(words[1], DEEP_SERVICE) ? serve_deep_tier(&arena)
                                                             : run(&arena, count - 1, words + 1);
  arena_free(&arena);
  return status;
}
