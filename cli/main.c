// cudalint: the commands.
#include "cli/closing.h"
#include "cli/fixes/fixes.h"
#include "cli/lsp/server.h"
#include "cli/project/new_baseline.h"
#include "cli/publish.h"
#include "common/base/files.h"
#include "common/base/process.h"
#include "common/nvcc/gpu.h"

#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char usage[] =
    "usage: cudalint [options] [PATH...] [-- NVCC FLAGS] lint files and folders, or the project\n"
    "       cudalint -p BUILD_DIR [options] [PATH...]    lint with the flags of a build\n"
    "       cudalint verify [options] PATH...            lint, then run the flagged kernels\n"
    "       cudalint lsp [options]                       serve an editor\n"
    "       cudalint rules                               list the rules\n"
    "       cudalint explain RULE                        print a rule's page\n"
    "\n"
    "Exit status: 0 with no warning or error, 1 with some, 2 if the job could not be done.\n";

typedef enum { COMMAND_LINT, COMMAND_VERIFY, COMMAND_LSP } CommandKind;

static int refuse(const char *problem) {
  say("%s", problem);
  return EXIT_TROUBLE;
}

static int list_rules(void) {
  for (const CatalogEntry *entry = catalog; entry->id; entry++)
    if (page_of(entry->id))
      printf("%-18s %s\n", entry->id, entry->summary);
  return EXIT_CLEAN;
}

static int explain(Arena *arena, int count, char **words) {
  const char *problem = count == 1 ? check_rule_id(arena, words[0])
                                   : "explain takes one rule; `cudalint rules` lists them";
  if (problem)
    return refuse(problem);
  if (page_of(words[0]))
    fputs(page_of(words[0]), stdout);
  else
    printf("%s: %s\n", words[0], catalog_entry(words[0])->summary);
  return EXIT_CLEAN;
}

static const char *check_options(Arena *arena, const Options *options, CommandKind command) {
  int jobs = options->print_ir + options->fix + options->diff + (options->new_baseline != NULL);
  if (options->findings_path)
    return "--findings is an option of cudalint-verify";
  if (options->verify_option && command != COMMAND_VERIFY)
    return arena_printf(arena, "%s needs the command `cudalint verify`", options->verify_option);
  if (options->baseline && options->new_baseline)
    return "--baseline does not go with --write-baseline, which lists all findings";
  if (options->deep &&
      (command == COMMAND_LSP || options->fix || options->diff || options->print_ir))
    return "--deep reads the files as saved, so it does not go with lsp, --fix, --diff or "
           "--print-ir";
  return jobs + (command != COMMAND_LINT) > 1
             ? "choose one of verify, lsp, --fix, --diff, --write-baseline and --print-ir"
             : NULL;
}

// The verifier is a program of its own, so that it also runs where there is no libclang.
static int become_verifier(Arena *arena, const Report *report, int count, char **words) {
  int findings = memfd_create("findings", 0);
  json_t *json = report_to_json(report);
  if (findings < 0 || json_dumpfd(json, findings, JSON_COMPACT))
    err(EXIT_TROUBLE, "cannot pass the findings on");
  json_decref(json);
  const char *head[] = {own_file(arena, "cudalint-verify"), "--findings",
                        arena_printf(arena, "/dev/fd/%d", findings)};
  char **command = NEW_ARRAY(arena, char *, COUNT_OF(head) + (size_t)count + 1);
  memcpy(mempcpy(command, head, sizeof head), words, (size_t)count * sizeof *words);
  execv(command[0], command);
  warn("cannot start %s", command[0]);
  return EXIT_TROUBLE;
}

static int act_on(Project *project, Report report) {
  const Options *options = project->options;
  const char *problem = NULL;
  if (options->fix) {
    report = fix_in_memory(project, report);
    problem = write_fixes(project);
  } else if (options->diff) {
    fix_in_memory(project, report);
    problem = print_fixes(project);
  } else if (options->new_baseline) {
    problem = write_baseline(project, &report);
  }
  const Report found = report;
  if (options->new_baseline || options->print_ir)
    report.findings.count = 0;
  int status = options->diff || options->new_baseline || options->print_ir
                   ? conclude_report(&report, options)
                   : publish_report(project->sources, &report, options);
  return close_run(&found, options, problem ? refuse(problem) : status);
}

static int run(Arena *arena, CommandKind command, int count, char **words) {
  Options options = {0};
  const char *problem = parse_options(arena, count, words, &options);
  if (!problem && (options.help || options.version)) {
    if (options.help)
      printf("%s\nOptions:\n%s\nOptions of verify:\n%s", usage, lint_options_help,
             verify_options_help);
    else
      puts("cudalint " CUDALINT_VERSION);
    return EXIT_CLEAN;
  }
  problem = problem ? problem : check_options(arena, &options, command);
  if (!problem && command == COMMAND_LSP)
    return serve_editor(&options);
  Sources sources = open_sources(arena);
  Project project = {
      .options = &options, .sources = &sources, .is_verified = command == COMMAND_VERIFY};
  if (!problem && command == COMMAND_VERIFY && options.verify.backend != BACKEND_SIM &&
      !options.launcher)
    find_gpu(arena, &project.capability);
  problem = problem ? problem : open_project(&project);
  if (problem)
    return refuse(problem);
  Report report = lint_project(&project);
  return command == COMMAND_VERIFY ? become_verifier(arena, &report, count, words)
                                   : act_on(&project, report);
}

int main(int count, char **words) {
  outlive_closed_pipes();
  Arena arena = {0};
  const char *word = count > 1 ? words[1] : "";
  int status = !strcmp(word, "rules")     ? list_rules()
               : !strcmp(word, "explain") ? explain(&arena, count - 2, words + 2)
               : !strcmp(word, "verify")  ? run(&arena, COMMAND_VERIFY, count - 2, words + 2)
               : !strcmp(word, "lsp")     ? run(&arena, COMMAND_LSP, count - 2, words + 2)
                                          : run(&arena, COMMAND_LINT, count - 1, words + 1);
  arena_free(&arena);
  return status;
}
