// The JSON form of a Report, both ways. docs/output.md describes it.
#include "common/report/json.h"

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/report/coverage.h"

#include <string.h>

enum { FORMAT_VERSION = 1, LARGEST_JSON_MIB = 512 };

json_t *json_text(const char *text) {
  json_t *json = json_string(text);
  if (json || !text)
    return json;
  Arena arena = {0};
  json = json_string(as_utf8(&arena, text));
  arena_free(&arena);
  return json;
}

static void set_text(json_t *object, const char *key, const char *text) {
  if (text && *text)
    json_object_set_new(object, key, json_text(text));
}

static void set_number(json_t *object, const char *key, unsigned number) {
  if (number)
    json_object_set_new(object, key, json_integer(number));
}

static json_t *add_array(json_t *object, const char *key) {
  json_t *array = json_array();
  json_object_set_new(object, key, array);
  return array;
}

json_t *strings_to_json(Strings strings) {
  json_t *array = json_array();
  EACH (text, strings)
    json_array_append_new(array, json_text(*text));
  return array;
}

Strings strings_from_json(Arena *arena, json_t *array) {
  Strings strings = {0};
  for (size_t i = 0; i < json_array_size(array); i++)
    if (json_is_string(json_array_get(array, i)))
      PUSH(arena, strings, arena_strdup(arena, json_string_value(json_array_get(array, i))));
  return strings;
}

json_t *span_to_json(Span span) {
  return json_pack("{so sI sI sI sI}", "file", json_text(span.file ? span.file : ""), "line",
                   (json_int_t)span.line, "column", (json_int_t)span.column, "end_line",
                   (json_int_t)span.end_line, "end_column", (json_int_t)span.end_column);
}

static json_t *add_span(json_t *array, Span span) {
  json_t *json = span_to_json(span);
  json_array_append_new(array, json);
  return json;
}

static json_t *account_to_json(const Verdict *verdict) {
  Arena scratch = {0};
  json_t *json = json_object();
  set_text(json, "headline", headline_of(&scratch, verdict));
  set_text(json, "edge", verdict->account.edge);
  json_t *participants = add_array(json, "participants");
  EACH (participant, verdict->account.participants) {
    json_t *entry = json_pack("{so sI}", "name", json_text(participant->name), "focus",
                              (json_int_t)participant->focus);
    json_t *steps = add_array(entry, "steps");
    EACH (step, participant->steps)
      set_text(add_span(steps, step->at), "message", step->message);
    json_array_append_new(participants, entry);
  }
  arena_free(&scratch);
  return json;
}

static json_t *verdict_to_json(const Verdict *verdict) {
  json_t *json = json_object();
  set_text(json, "status", verdict_status_names[verdict->status]);
  set_text(json, "kind", fault_kind_names[verdict->kind]);
  set_text(json, "schedule", schedule_names[verdict->schedule]);
  set_text(json, "evidence", verdict->evidence);
  set_text(json, "backend", verdict->backend);
  set_text(json, "replay", verdict->replay);
  if (verdict->account.headline)
    json_object_set_new(json, "account", account_to_json(verdict));
  return json;
}

json_t *finding_to_json(const Finding *finding) {
  json_t *json = json_object();
  set_text(json, "rule", finding->rule);
  set_text(json, "severity", severity_names[finding->severity]);
  set_text(json, "message", finding->message);
  json_object_update_new(json, span_to_json(finding->at));
  set_text(json, "fix", finding->fix);
  json_t *edits = finding->edits.count ? add_array(json, "edits") : NULL;
  EACH (edit, finding->edits)
    json_object_set_new(add_span(edits, edit->at), "text", json_text(edit->text));
  if (finding->is_latent != (finding->severity == SEVERITY_NOTE))
    json_object_set_new(json, "latent", json_boolean(finding->is_latent));
  set_number(json, "architecture", finding->architecture);
  json_object_set_new(json, "kernels", strings_to_json(finding->kernels));
  json_t *notes = add_array(json, "notes");
  EACH (note, finding->notes)
    set_text(add_span(notes, note->at), "message", note->message);
  json_t *sites = add_array(json, "sites");
  EACH (site, finding->sites) {
    json_t *entry = add_span(sites, site->at);
    set_text(entry, "role", site_role_names[site->role]);
    set_text(entry, "name", site->name);
    set_text(entry, "space", memory_space_names[site->memory.space]);
    set_text(entry, "variable", site->memory.variable);
    set_number(entry, "parameter", site->memory.parameter);
    json_t *callers = add_array(entry, "callers");
    EACH (caller, site->callers)
      add_span(callers, *caller);
  }
  if (finding->waits_for_lock)
    json_object_set_new(json, "lock",
                        json_pack("{sb}", "free_at_zero", finding->lock_is_free_at_zero));
  if (finding->verdict.status != VERDICT_NONE)
    json_object_set_new(json, "verdict", verdict_to_json(&finding->verdict));
  return json;
}

json_t *coverage_to_json(const Coverage *coverage) {
  json_t *json =
      json_pack("{ss ss so}", "status", coverage_status_names[coverage->status], "engine",
                coverage->was_simulated     ? "simulator"
                : coverage->scenarios.count ? "trial"
                                            : "facts",
                "scenarios", strings_to_json(coverage->scenarios));
  json_t *gaps = add_array(json, "gaps");
  EACH (gap, coverage->gaps) {
    json_t *entry = add_span(gaps, gap->at);
    set_text(entry, "kind", gap_kinds[gap->kind].id);
    set_text(entry, "message", gap->message);
  }
  return json;
}

json_t *file_to_json(const FileResult *file) {
  json_t *json = json_object();
  set_text(json, "file", file->file);
  set_text(json, "status", file_status_names[file->status]);
  set_text(json, "reason", file->reason);
  set_number(json, "target", file->target);
  json_object_set_new(json, "has_main", json_boolean(file->has_main));
  if (file->flags.count)
    json_object_set_new(json, "flags", strings_to_json(file->flags));
  json_t *kernels = add_array(json, "kernels");
  EACH (kernel, file->kernels) {
    json_t *entry = add_span(kernels, kernel->at);
    set_text(entry, "name", kernel->name);
    set_text(entry, "spelling", kernel->spelling);
    if (kernel->has_coverage)
      json_object_set_new(entry, "coverage", coverage_to_json(&kernel->coverage));
    json_t *launches = kernel->launches.count ? add_array(entry, "launches") : NULL;
    EACH (launch, kernel->launches)
      json_array_append_new(launches, scenario_to_json(launch));
    json_t *parameters = add_array(entry, "parameters");
    EACH (parameter, kernel->parameters)
      json_array_append_new(parameters, json_pack("{so so ss}", "name", json_text(parameter->name),
                                                  "type", json_text(parameter->type), "kind",
                                                  parameter_kind_names[parameter->kind]));
  }
  return json;
}

json_t *run_to_json(const Run *run) {
  return json_pack("{ss ss so* sb so sI sI sI sf sI sf}", "backend", run->backend, "status",
                   run_status_names[run->status], "reason", json_text(run->reason), "needed",
                   run->is_needed, "exit_code",
                   run->exited ? json_integer(run->exit_code) : json_null(), "kernels_launched",
                   (json_int_t)run->kernels_launched, "kernels_watched",
                   (json_int_t)run->kernels_watched, "events", (json_int_t)run->events,
                   "share_watched", 1 / (double)(UINT64_C(1) << (run->sampling_level & 63)),
                   "instructions", (json_int_t)run->instructions, "seconds", run->seconds);
}

json_t *report_to_json(const Report *report) {
  json_t *json = json_pack("{si}", "version", FORMAT_VERSION);
  json_t *findings = add_array(json, "findings");
  EACH (finding, report->findings)
    json_array_append_new(findings, finding_to_json(finding));
  json_t *files = add_array(json, "files");
  EACH (file, report->files)
    json_array_append_new(files, file_to_json(file));
  if (report->run.backend)
    json_object_set_new(json, "run", run_to_json(&report->run));
  return json;
}

const char *get_text(Arena *arena, json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? arena_strdup(arena, text) : NULL;
}

static unsigned long get_count(json_t *object, const char *key) {
  return (unsigned long)json_integer_value(json_object_get(object, key));
}

static unsigned get_number(json_t *object, const char *key) {
  return (unsigned)get_count(object, key);
}

// An absent key gives the first name. An unknown name clears `valid`.
static unsigned get_choice(json_t *object, const char *key, const char *const *names, size_t count,
                           bool *valid) {
  const char *text = json_string_value(json_object_get(object, key));
  for (unsigned i = 0; text && i < count; i++)
    if (!strcmp(text, names[i]))
      return i;
  *valid &= !text;
  return 0;
}

#define GET_CHOICE(object, key, names, valid) get_choice(object, key, names, COUNT_OF(names), valid)

bool span_from_json(Arena *arena, json_t *json, Span *span) {
  *span =
      (Span){get_text(arena, json, "file"), get_number(json, "line"), get_number(json, "column"),
             get_number(json, "end_line"), get_number(json, "end_column")};
  if (!span->end_line) {
    span->end_line = span->line;
    span->end_column = span->column + 1;
  }
  return span->file && span->line;
}

static bool site_from_json(Arena *arena, json_t *json, Site *site) {
  bool valid = span_from_json(arena, json, &site->at);
  site->role = GET_CHOICE(json, "role", site_role_names, &valid);
  site->name = get_text(arena, json, "name");
  site->memory = (SiteMemory){GET_CHOICE(json, "space", memory_space_names, &valid),
                              get_text(arena, json, "variable"), get_number(json, "parameter")};
  json_t *member = NULL;
  EACH_MEMBER (member, json, "callers") {
    PUSH(arena, site->callers, (Span){0});
    valid &= span_from_json(arena, member, &LAST(site->callers));
  }
  return valid;
}

static bool account_from_json(Arena *arena, json_t *json, Verdict *verdict) {
  verdict->account = (Account){verdict->evidence, get_text(arena, json, "headline"),
                               .edge = get_text(arena, json, "edge")};
  bool valid = true;
  json_t *member = NULL, *step = NULL;
  EACH_MEMBER (member, json, "participants") {
    Participant participant = {get_text(arena, member, "name"),
                               .focus =
                                   (size_t)json_integer_value(json_object_get(member, "focus"))};
    EACH_MEMBER (step, member, "steps") {
      PUSH(arena, participant.steps, (Note){.message = get_text(arena, step, "message")});
      valid &= span_from_json(arena, step, &LAST(participant.steps).at) &&
               LAST(participant.steps).message;
    }
    valid &= participant.name && participant.focus < participant.steps.count;
    PUSH(arena, verdict->account.participants, participant);
  }
  return valid;
}

bool finding_from_json(Arena *arena, json_t *json, Finding *finding) {
  *finding = (Finding){.rule = get_text(arena, json, "rule"),
                       .message = get_text(arena, json, "message"),
                       .fix = get_text(arena, json, "fix"),
                       .architecture = get_number(json, "architecture")};
  bool valid = span_from_json(arena, json, &finding->at) && finding->rule && finding->message;
  finding->severity = GET_CHOICE(json, "severity", severity_names, &valid);
  json_t *member = json_object_get(json, "latent");
  finding->is_latent = member ? json_is_true(member) : finding->severity == SEVERITY_NOTE;
  finding->kernels = strings_from_json(arena, json_object_get(json, "kernels"));
  EACH_MEMBER (member, json, "edits") {
    Edit edit = {.text = get_text(arena, member, "text")};
    valid &= span_from_json(arena, member, &edit.at) && edit.text;
    PUSH(arena, finding->edits, edit);
  }
  EACH_MEMBER (member, json, "notes") {
    Note note = {.message = get_text(arena, member, "message")};
    valid &= span_from_json(arena, member, &note.at) && note.message;
    PUSH(arena, finding->notes, note);
  }
  EACH_MEMBER (member, json, "sites") {
    PUSH(arena, finding->sites, (Site){0});
    valid &= site_from_json(arena, member, &LAST(finding->sites));
  }
  json_t *lock = json_object_get(json, "lock");
  finding->waits_for_lock = lock;
  finding->lock_is_free_at_zero = json_is_true(json_object_get(lock, "free_at_zero"));
  json_t *verdict = json_object_get(json, "verdict");
  finding->verdict.status = GET_CHOICE(verdict, "status", verdict_status_names, &valid);
  finding->verdict.kind = GET_CHOICE(verdict, "kind", fault_kind_names, &valid);
  finding->verdict.schedule = GET_CHOICE(verdict, "schedule", schedule_names, &valid);
  finding->verdict.evidence = get_text(arena, verdict, "evidence");
  finding->verdict.backend = get_text(arena, verdict, "backend");
  finding->verdict.replay = get_text(arena, verdict, "replay");
  return account_from_json(arena, json_object_get(verdict, "account"), &finding->verdict) && valid;
}

static bool coverage_from_json(Arena *arena, json_t *json, Coverage *coverage) {
  bool valid = true;
  const char *ids[GAP_KINDS];
  for (size_t i = 0; i < COUNT_OF(ids); i++)
    ids[i] = gap_kinds[i].id;
  coverage->status = GET_CHOICE(json, "status", coverage_status_names, &valid);
  const char *engine = get_text(arena, json, "engine");
  coverage->was_simulated = engine && !strcmp(engine, "simulator");
  coverage->scenarios = strings_from_json(arena, json_object_get(json, "scenarios"));
  json_t *member = NULL;
  EACH_MEMBER (member, json, "gaps") {
    Gap gap = {GET_CHOICE(member, "kind", ids, &valid),
               .message = get_text(arena, member, "message")};
    valid &= span_from_json(arena, member, &gap.at) && gap.message;
    PUSH(arena, coverage->gaps, gap);
  }
  return valid;
}

static bool kernel_from_json(Arena *arena, json_t *json, Kernel *kernel) {
  kernel->name = get_text(arena, json, "name");
  kernel->spelling = get_text(arena, json, "spelling");
  bool valid = span_from_json(arena, json, &kernel->at) && kernel->name;
  kernel->has_coverage = json_object_get(json, "coverage");
  valid &= coverage_from_json(arena, json_object_get(json, "coverage"), &kernel->coverage);
  json_t *member = NULL;
  EACH_MEMBER (member, json, "launches") {
    PUSH(arena, kernel->launches, (Scenario){0});
    valid &= scenario_from_json(arena, member, &LAST(kernel->launches));
  }
  EACH_MEMBER (member, json, "parameters") {
    Parameter parameter = {get_text(arena, member, "name"), get_text(arena, member, "type"),
                           GET_CHOICE(member, "kind", parameter_kind_names, &valid)};
    valid &= parameter.name && parameter.type;
    PUSH(arena, kernel->parameters, parameter);
  }
  return valid;
}

bool file_from_json(Arena *arena, json_t *json, FileResult *file) {
  *file = (FileResult){.file = get_text(arena, json, "file"),
                       .reason = get_text(arena, json, "reason"),
                       .target = get_number(json, "target"),
                       .flags = strings_from_json(arena, json_object_get(json, "flags")),
                       .has_main = json_is_true(json_object_get(json, "has_main"))};
  bool valid = file->file;
  file->status = GET_CHOICE(json, "status", file_status_names, &valid);
  json_t *member = NULL;
  EACH_MEMBER (member, json, "kernels") {
    PUSH(arena, file->kernels, (Kernel){0});
    valid &= kernel_from_json(arena, member, &LAST(file->kernels));
  }
  return valid;
}

bool run_from_json(Arena *arena, json_t *json, Run *run) {
  bool valid = true;
  *run = (Run){.status = GET_CHOICE(json, "status", run_status_names, &valid),
               .reason = get_text(arena, json, "reason"),
               .is_needed = json_is_true(json_object_get(json, "needed")),
               .backend = get_text(arena, json, "backend"),
               .exited = json_is_integer(json_object_get(json, "exit_code")),
               .exit_code = (int)get_number(json, "exit_code"),
               .kernels_launched = get_count(json, "kernels_launched"),
               .kernels_watched = get_count(json, "kernels_watched"),
               .events = get_count(json, "events"),
               .instructions = get_count(json, "instructions"),
               .seconds = json_number_value(json_object_get(json, "seconds"))};
  return valid && run->backend;
}

const char *report_from_json(Arena *arena, json_t *json, Report *report) {
  if (get_number(json, "version") != FORMAT_VERSION ||
      !json_is_array(json_object_get(json, "findings")))
    return "not a cudalint report of version 1; make one with `cudalint --format json`";
  json_t *member = NULL;
  EACH_MEMBER (member, json, "findings") {
    Finding finding;
    if (!finding_from_json(arena, member, &finding))
      return arena_printf(arena, "findings[%zu] lacks a field or has an unknown value", index);
    PUSH(arena, report->findings, finding);
  }
  EACH_MEMBER (member, json, "files") {
    FileResult file;
    if (!file_from_json(arena, member, &file))
      return arena_printf(arena, "files[%zu] lacks a field or has an unknown value", index);
    PUSH(arena, report->files, file);
  }
  return NULL;
}

const char *read_json(Arena *arena, const char *path, json_t **json) {
  const char *text = NULL, *problem = read_stream(arena, path, LARGEST_JSON_MIB, &text);
  if (problem)
    return arena_printf(arena, "cannot read %s: %s", path, problem);
  json_error_t error;
  text = without_byte_order_mark(text);
  *json = json_loads(text, 0, &error);
  if (!*json && json_error_code(&error) == json_error_invalid_utf8)
    *json = json_loads(as_utf8(arena, text), 0, &error);
  return *json ? NULL : arena_printf(arena, "%s:%d: %s", path, error.line, error.text);
}

const char *read_report(Arena *arena, const char *path, Report *report) {
  json_t *json = NULL;
  const char *problem = read_json(arena, path, &json);
  if (problem)
    return problem;
  problem = report_from_json(arena, json, report);
  json_decref(json);
  return problem ? arena_printf(arena, "%s: %s", path, problem) : NULL;
}
