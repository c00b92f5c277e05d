#include "cli/options.h"

#include "common/base/process.h"
#include "common/nvcc/flags.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char lint_options_help[] =
    "  -I DIR, -D MACRO, -U MACRO, -std=c++17, -arch=sm_80\n"
    "                       as in nvcc; the rest of an nvcc line may follow --\n"
    "  -p BUILD_DIR         take each file's flags from compile_commands.json\n"
    "  --format FORMAT      text, json, sarif, github, gitlab or html\n"
    "  --sarif FILE         also write the findings to FILE, as SARIF\n"
    "  --color[=WHEN]       auto, always or never\n"
    "  --select RULES       report these rules alone (comma-separated)\n"
    "  --ignore RULES       do not report these rules\n"
    "  --fix                apply the fixes that are safe\n"
    "  --diff               print those fixes as a patch instead\n"
    "  --baseline FILE      do not report the findings that FILE lists\n"
    "  --write-baseline FILE\n"
    "                       list today's findings in FILE\n"
    "  --shard I/N          lint part I of N, or run that part of the tests\n"
    "  --deep               also compile with nvcc, and run each kernel in the simulator\n"
    "  --strict             exit with 2 if a file was understood only in part\n"
    "  --coverage           list the kernels that were not checked in full, and why\n"
    "  --min-coverage PERCENT\n"
    "                       exit with 2 if a smaller share of the kernels was checked\n"
    "  --quiet              leave out the closing line and progress\n"
    "  --time-limit SECONDS analyse each file for this long at most (default: 120)\n"
    "  --no-toolkit         use the bundled declarations even if a toolkit is installed\n"
    "  --no-cache           neither read nor write the cache\n"
    "  --print-times        say how long parsing and analysis took\n"
    "  --print-ir           print the IR of each kernel and host function instead\n"
    "  -j N                 files or simulated blocks at a time (default: all processors)\n"
    "  --help, --version\n";

const char verify_options_help[] =
    "  --args 'A B'         the program's arguments\n"
    "  --run 'COMMAND'      watch this built program instead of building the source\n"
    "  --launch 'KERNEL<<<2,1024>>>(...)'\n"
    "                       how to launch a kernel of a file that has no main\n"
    "  --all                watch every kernel, flagged or not\n"
    "  --backend auto|gpu|sim\n"
    "                       what runs the kernels; auto takes the simulator if there is no GPU\n"
    "  --seed N             the simulator's schedule (default: 1, 2 and 3 in turn)\n"
    "  --launcher 'COMMAND' start the verifier through this, such as 'srun --gres=gpu:1'\n"
    "  --timeout SECONDS    stop each run after this long\n"
    "  --fail-on finding|confirmed\n"
    "                       with confirmed, only a confirmed finding gives status 1\n";

enum { LARGEST_NUMBER = 1000000, USUAL_TIME_LIMIT = 120 };

typedef struct {
  Arena *arena;
  char **word, **end;
  const char *problem;
} Reader;

static bool is_flag(const Reader *reader, const char *name) {
  return !strcmp(*reader->word, name);
}

// Takes `NAME VALUE`, `NAME=VALUE`, or for a one-letter name `-jVALUE`.
static bool take_value(Reader *reader, const char *name, const char **value) {
  size_t length = strlen(name);
  const char *word = *reader->word;
  if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '=' && length > 2))
    return false;
  *value = "";
  if (word[length])
    *value = word + length + (word[length] == '=');
  else if (reader->word + 1 < reader->end)
    *value = *++reader->word;
  else
    reader->problem = arena_printf(reader->arena, "%s needs a value", name);
  return true;
}

// `choices` is "a|b|c", and `index` gets the position of the one given.
static bool take_choice(Reader *reader, const char *name, const char *choices, unsigned *index) {
  const char *value = NULL;
  if (!take_value(reader, name, &value))
    return false;
  char *rest = arena_strdup(reader->arena, choices);
  *index = 0;
  for (const char *choice; (choice = strsep(&rest, "|")); ++*index)
    if (!strcmp(choice, value))
      return true;
  reader->problem = arena_printf(reader->arena, "%s takes %s, not '%s'", name, choices, value);
  return true;
}

typedef struct {
  double least, most;
} Range;

static bool take_number(Reader *reader, const char *name, Range range, double *number) {
  const char *value = NULL;
  if (!take_value(reader, name, &value))
    return false;
  char *rest = NULL;
  *number = strtod(value, &rest);
  if (*rest || !(*number >= range.least && *number <= range.most)) {
    reader->problem = arena_printf(reader->arena, "%s takes a number from %g to %.0f, not '%s'",
                                   name, range.least, range.most, value);
    *number = range.least;
  }
  return true;
}

static bool take_list(Reader *reader, const char *name, Strings *list) {
  const char *value = NULL;
  if (!take_value(reader, name, &value))
    return false;
  char *rest = arena_strdup(reader->arena, value);
  for (const char *item; (item = strsep(&rest, ", "));)
    if (*item)
      PUSH(reader->arena, *list, item);
  return true;
}

static bool take_switch(const Reader *reader, const char *name, bool *on) {
  *on |= is_flag(reader, name);
  return is_flag(reader, name);
}

static bool take_shard(Reader *reader, Options *options) {
  const char *value = NULL;
  if (!take_value(reader, "--shard", &value))
    return false;
  char *rest = NULL;
  unsigned long shard = strtoul(value, &rest, 10);
  unsigned long count = *rest == '/' ? strtoul(rest + 1, &rest, 10) : 0;
  if (*rest || !shard || shard > count || count > LARGEST_NUMBER)
    reader->problem =
        arena_printf(reader->arena, "--shard takes I/N, with I from 1 to N, not '%s'", value);
  options->shard = (unsigned)shard;
  options->shard_count = (unsigned)count;
  return true;
}

static bool take_lint_option(Reader *reader, Options *options) {
  unsigned choice = 0;
  double number = 0;
  bool has_color_choice =
      reader->word + 1 < reader->end &&
      strstr("|auto|always|never|", arena_printf(reader->arena, "|%s|", reader->word[1]));
  if (is_flag(reader, "--color") && !has_color_choice)
    options->color = COLOR_ALWAYS;
  else if (take_choice(reader, "--color", "auto|always|never", &choice))
    options->color = (ColorChoice)choice;
  else if (take_choice(reader, "--format", "text|json|sarif|github|gitlab|html", &choice))
    options->format = (Format)choice;
  else if (take_number(reader, "-j", (Range){1, LARGEST_NUMBER}, &number))
    options->verify.jobs = (unsigned)number;
  else if (take_number(reader, "--min-coverage", (Range){0, 100}, &number))
    options->min_coverage = number;
  else
    return take_list(reader, "--select", &options->select) ||
           take_list(reader, "--ignore", &options->ignore) || take_shard(reader, options) ||
           take_value(reader, "-p", &options->build_folder) ||
           take_value(reader, "--sarif", &options->sarif_path) ||
           take_number(reader, "--time-limit", (Range){0.01, LARGEST_NUMBER},
                       &options->time_limit) ||
           take_value(reader, "--baseline", &options->baseline) ||
           take_value(reader, "--write-baseline", &options->new_baseline) ||
           take_switch(reader, "--fix", &options->fix) ||
           take_switch(reader, "--diff", &options->diff) ||
           take_switch(reader, "--no-cache", &options->no_cache) ||
           take_switch(reader, "--print-times", &options->print_times) ||
           take_switch(reader, "--deep", &options->deep) ||
           take_switch(reader, "--quiet", &options->quiet) ||
           take_switch(reader, "--coverage", &options->lists_coverage) ||
           take_switch(reader, "--strict", &options->strict) ||
           take_switch(reader, "--no-toolkit", &options->no_toolkit) ||
           take_switch(reader, "--print-ir", &options->print_ir) ||
           take_switch(reader, "--help", &options->help) ||
           take_switch(reader, "-h", &options->help) ||
           take_switch(reader, "--version", &options->version);
  return true;
}

static bool take_verify_option(Reader *reader, Options *options) {
  unsigned choice = 0;
  const char *launch = NULL;
  double number = 0;
  if (take_choice(reader, "--backend", "auto|gpu|sim", &choice))
    options->verify.backend = (Backend)choice;
  else if (take_number(reader, "--seed", (Range){1, LARGEST_NUMBER}, &number))
    options->verify.seed = (unsigned)number;
  else if (take_choice(reader, "--fail-on", "finding|confirmed", &choice))
    options->fail_on = choice ? FAIL_ON_CONFIRMED : FAIL_ON_FINDING;
  else if (take_value(reader, "--launch", &launch))
    PUSH(reader->arena, options->verify.launches, launch);
  else
    return take_number(reader, "--timeout", (Range){0.01, LARGEST_NUMBER},
                       &options->verify.timeout) ||
           take_switch(reader, "--all", &options->verify.watch_all) ||
           take_value(reader, "--findings", &options->findings_path) ||
           take_value(reader, "--launcher", &options->launcher) ||
           take_value(reader, "--args", &options->verify.program_arguments) ||
           take_value(reader, "--run", &options->verify.run_command);
  return true;
}

static void take_nvcc_flag(Reader *reader, Options *options) {
  PUSH(reader->arena, options->nvcc_flags, *reader->word);
  if (nvcc_flag_takes_next_word(*reader->word) && reader->word + 1 < reader->end)
    PUSH(reader->arena, options->nvcc_flags, *++reader->word);
}

bool is_rule_selected(const Options *options, const char *rule) {
  return (!options->select.count || lists_text(options->select, rule)) &&
         !lists_text(options->ignore, rule);
}

const char *parse_options(Arena *arena, int count, char **words, Options *options) {
  Reader reader = {arena, words, words + count, NULL};
  const char *in_actions = getenv("GITHUB_ACTIONS");
  options->format = in_actions && !strcmp(in_actions, "true") ? FORMAT_GITHUB : FORMAT_TEXT;
  options->time_limit = USUAL_TIME_LIMIT;
  options->verify.jobs = (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
  bool in_nvcc_line = false;
  for (; reader.word < reader.end && !reader.problem; reader.word++) {
    const char *word = *reader.word;
    if (word[0] != '-' && (!in_nvcc_line || has_source_suffix(word)))
      PUSH(arena, options->paths, word);
    else if (is_flag(&reader, "--"))
      in_nvcc_line = true;
    else if (in_nvcc_line || is_source_flag(word))
      take_nvcc_flag(&reader, options);
    else if (take_verify_option(&reader, options))
      options->verify_option = options->verify_option ? options->verify_option : word;
    else if (!take_lint_option(&reader, options))
      return arena_printf(arena, "unknown option '%s' (other nvcc flags go after --)", word);
  }
  hides_progress = options->quiet;
  VerifyOptions *verify = &options->verify;
  verify->nvcc_flags = options->nvcc_flags;
  verify->build_folder = options->build_folder;
  if (verify->run_command && strstr(verify->run_command, "CUDALINT_SHARD")) {
    verify->shard = options->shard ? options->shard : 1;
    verify->shard_count = options->shard ? options->shard_count : 1;
    options->shard = options->shard_count = 0;
  }
  verify->seeks_races = verify->watch_all && is_rule_selected(options, DYNAMIC_RACE);
  verify->seeks_hangs = verify->watch_all && is_rule_selected(options, DYNAMIC_HANG);
  SourceFlags checked = {0};
  EACH (id, options->select)
    reader.problem = reader.problem ? reader.problem : check_rule_id(arena, *id);
  EACH (id, options->ignore)
    reader.problem = reader.problem ? reader.problem : check_rule_id(arena, *id);
  return reader.problem ? reader.problem
                        : read_flags(arena, (FlagLine){.words = options->nvcc_flags}, &checked);
}
