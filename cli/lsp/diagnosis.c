#include "cli/lsp/diagnosis.h"

#include "cli/lsp/messages.h"
#include "cli/project/project.h"
#include "common/base/files.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void append_at(json_t *lists, const char *uri, json_t *item) {
  if (!json_object_get(lists, uri))
    json_object_set_new(lists, uri, json_array());
  json_array_append_new(json_object_get(lists, uri), item);
}

// Editors differ in what they escape, and know a buffer only by their own spelling.
static const char *editor_uri(Sources *sources, json_t *uris, const char *path) {
  const char *uri = uri_of_path(sources, path);
  return json_object_get(uris, uri) ? json_string_value(json_object_get(uris, uri)) : uri;
}

static json_t *failure(Arena *arena, const char *uri, const char *reason) {
  return json_pack("{s{s[o]}}", "diagnostics", uri, unread_file_diagnostic(arena, reason));
}

static json_t *buffers_read(Project *project, json_t *uris) {
  json_t *reads = json_object();
  EACH (job, project->jobs) {
    json_object_set_new(reads, editor_uri(project->sources, uris, job->path), json_true());
    EACH (header, job->headers)
      json_object_set_new(reads, editor_uri(project->sources, uris, *header), json_true());
  }
  return reads;
}

static json_t *diagnose(Arena *arena, Options options, json_t *buffers, const char *own) {
  Sources sources = open_sources(arena);
  json_t *uris = json_object(), *lists = json_object(), *actions = json_object(), *text = NULL;
  const char *uri = NULL, *path = path_of_uri(arena, own);
  if (!*path || is_folder(path))
    return failure(arena, own, "this is a folder, not a file");
  options.paths = (Strings){&path, 1, 0};
  json_object_foreach(buffers, uri, text) {
    const char *other = path_of_uri(arena, uri);
    if (!*other || is_folder(other))
      continue;
    overlay_source(&sources, other, json_string_value(text));
    json_object_set_new(uris, uri_of_path(&sources, other), json_string(uri));
  }
  Project project = {.options = &options, .sources = &sources};
  const char *problem = open_project(&project);
  if (problem)
    return failure(arena, own, problem);
  Report report = lint_project(&project);
  EACH (file, report.files)
    if (file->status != FILE_COMPLETE)
      append_at(lists, own, unread_file_diagnostic(arena, reason_of(file)));
  CoverageTally tally = tally_coverage(arena, &report);
  EACH (kernel, tally.kernels)
    if (kernel->coverage.status != COVERAGE_CHECKED &&
        source_at(&sources, kernel->at.file) == source_at(&sources, path))
      append_at(lists, own, coverage_to_diagnostic(&sources, kernel));
  EACH (finding, report.findings) {
    uri = editor_uri(&sources, uris, finding->at.file);
    append_at(lists, uri, finding_to_diagnostic(&sources, finding));
    if (finding->edits.count)
      append_at(actions, uri, finding_to_action(&sources, finding, uris));
  }
  return json_pack("{so so so}", "diagnostics", lists, "actions", actions, "reads",
                   buffers_read(&project, uris));
}

Diagnosis start_diagnosis(const Options *options, json_t *buffers, const char *uri) {
  int ends[2] = {0}, output = memfd_create("diagnosis", MFD_CLOEXEC);
  fflush(stdout);
  pid_t process = output < 0 || pipe2(ends, O_CLOEXEC) ? -1 : fork();
  if (process < 0)
    err(EXIT_TROUBLE, "cannot start a process");
  if (process) {
    close(ends[1]);
    return (Diagnosis){process, ends[0], output};
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Arena arena = {0};
  _exit(json_dumpfd(diagnose(&arena, *options, buffers, uri), output, JSON_COMPACT) ? EXIT_TROUBLE
                                                                                    : EXIT_CLEAN);
}

json_t *await_diagnosis(Diagnosis *diagnosis, const char *uri) {
  Arena arena = {0};
  waitid(P_PID, (id_t)diagnosis->process, &(siginfo_t){0}, WEXITED | WNOWAIT);
  const char *text =
      read_file(&arena, arena_printf(&arena, "/proc/self/fd/%d", diagnosis->output), NULL);
  json_t *result = text ? json_loads(text, 0, NULL) : NULL;
  result =
      result ? result : failure(&arena, uri, "the analysis stopped; the server's log says why");
  drop_diagnosis(diagnosis);
  arena_free(&arena);
  return result;
}

// Its workers die with it.
void drop_diagnosis(Diagnosis *diagnosis) {
  if (!diagnosis->process)
    return;
  kill(diagnosis->process, SIGKILL);
  waitpid(diagnosis->process, NULL, 0);
  close(diagnosis->ending);
  close(diagnosis->output);
  *diagnosis = (Diagnosis){0};
}
