// cudalint: the commands.
#include "analyzer/lint/link.h"
#include "analyzer/lint/paths.h"
#include "common/files.h"
#include "rules/rules.h"

#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char usage[] =
    "usage: cudalint [options] PATH... [-- NVCC FLAGS]   lint files and folders\n"
    "       cudalint verify [options] PATH...            lint, then run the flagged kernels\n"
    "       cudalint rules                               list the rules\n"
    "       cudalint explain RULE                        print a rule's page\n"
    "\n"
    "Exit status: 0 with no warning or error, 1 with some, 2 if the job could not be done.\n";

static int refuse(const char *problem) {
  fprintf(stderr, "cudalint: %s\n", problem);
  return EXIT_TROUBLE;
}

static int list_rules(void) {
  for (const Rule *rule = rules; rule->id; rule++)
    printf("%-18s %s\n", rule->id, rule->summary);
  return EXIT_CLEAN;
}

static const char *check_rule(Arena *arena, const char *id) {
  return find_rule(id)
             ? NULL
             : arena_printf(arena, "there is no rule '%s'; `cudalint rules` lists them", id);
}

static const char *check_selection(Arena *arena, const char *id) {
  return !strcmp(id, DYNAMIC_HANG) || !strcmp(id, DYNAMIC_RACE) ? NULL : check_rule(arena, id);
}

static int explain(Arena *arena, int count, char **words) {
  const char *problem = count == 1 ? check_rule(arena, words[0])
                                   : "explain takes one rule; `cudalint rules` lists them";
  if (problem)
    return refuse(problem);
  fputs(page_of(find_rule(words[0])), stdout);
  return EXIT_CLEAN;
}

static const char *check_options(Arena *arena, const Options *options, bool verifies) {
  const char *problem = NULL;
  EACH (id, options->select)
    problem = problem ? problem : check_selection(arena, *id);
  EACH (id, options->ignore)
    problem = problem ? problem : check_selection(arena, *id);
  if (options->findings_path)
    return "--findings is an option of cudalint-verify";
  if (options->verify_option && !verifies)
    return arena_printf(arena, "%s needs the command `cudalint verify`", options->verify_option);
  return options->print_ir && verifies ? "--print-ir does not go with verify" : problem;
}

static Report lint(Arena *arena, const Options *options, Strings sources) {
  SourceFlags flags = {0};
  read_nvcc_flags(arena, options->nvcc_flags, &flags);
  const char *toolkit = options->no_toolkit ? NULL : find_toolkit(arena);
  Jobs jobs = {0};
  EACH (path, sources)
    PUSH(arena, jobs,
         (Job){.request = {.path = *path,
                           .flags = &flags,
                           .toolkit = toolkit,
                           .prints_ir = options->print_ir}});
  unsigned limit = options->print_ir ? 1
                   : options->jobs   ? options->jobs
                                     : (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
  run_jobs(arena, jobs, limit);
  if (!options->print_ir) {
    hand_over_launches(arena, jobs);
    run_jobs(arena, jobs, limit);
  }
  return link_report(arena, jobs, options);
}

// The verifier is a program of its own, so that it also runs where there is no libclang.
static int become_verifier(Arena *arena, const Report *report, int count, char **words) {
  int findings = memfd_create("findings", 0);
  json_t *json = report_to_json(report);
  if (findings < 0 || json_dumpfd(json, findings, JSON_COMPACT))
    err(EXIT_TROUBLE, "cannot pass the findings on");
  json_decref(json);
  char *head[] = {arena_printf(arena, "%s/cudalint-verify", executable_folder(arena)), "--findings",
                  arena_printf(arena, "/dev/fd/%d", findings)};
  char **command = NEW_ARRAY(arena, char *, COUNT_OF(head) + (size_t)count + 1);
  memcpy(mempcpy(command, head, sizeof head), words, (size_t)count * sizeof *words);
  execv(command[0], command);
  warn("cannot start %s", command[0]);
  return EXIT_TROUBLE;
}

static int lint_or_verify(Arena *arena, bool verifies, int count, char **words) {
  Options options = {0};
  Strings sources = {0};
  const char *problem = parse_options(arena, count, words, &options);
  if (!problem && (options.help || options.version)) {
    if (options.help)
      printf("%s\nOptions:\n%s\nOptions of verify:\n%s", usage, lint_options_help,
             verify_options_help);
    else
      puts("cudalint " CUDALINT_VERSION);
    return EXIT_CLEAN;
  }
  problem = problem ? problem : check_options(arena, &options, verifies);
  problem = problem ? problem : find_sources(arena, options.paths, &sources);
  if (problem)
    return refuse(problem);
  Report report = lint(arena, &options, sources);
  if (options.print_ir) {
    report.findings.count = 0;
    options.format = FORMAT_TEXT;
  }
  return verifies ? become_verifier(arena, &report, count, words)
                  : publish_report(&report, &options);
}

int main(int count, char **words) {
  Arena arena = {0};
  const char *command = count > 1 ? words[1] : "";
  bool verifies = !strcmp(command, "verify");
  int status = !strcmp(command, "rules") ? list_rules()
               : !strcmp(command, "explain")
                   ? explain(&arena, count - 2, words + 2)
                   : lint_or_verify(&arena, verifies, count - 1 - verifies, words + 1 + verifies);
  arena_free(&arena);
  return status;
}
