// SARIF 2.1.0, with what GitHub's code scanning asks for.
#include "common/base/text.h"
#include "common/report/catalog.h"
#include "common/report/coverage.h"
#include "common/report/formats/formats.h"

#include <string.h>

#define SCHEMA                                                                                     \
  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// In a message, brackets would make a link, and braces a placeholder.
static const char *plain(Arena *arena, const char *text) {
  char *copy = arena_alloc(arena, 2 * strlen(text) + 1);
  for (char *out = copy; *text; *out++ = *text++)
    if (strchr("[]\\{}", *text))
      *out++ = strchr("{}", *text) ? *text : '\\';
  return copy;
}

static json_t *message(const char *text) {
  return json_pack("{so}", "text", json_text(text));
}

static json_t *artifact(Sources *sources, const char *file) {
  const char *path = percent_encoded(sources->arena, repository_path(sources, file));
  return json_pack("{ss+}", "uri", *path == '/' ? "file://" : "", path);
}

static json_t *region(Sources *sources, Span at) {
  at = in_utf16(sources, at);
  return json_pack("{si si si si}", "startLine", at.line, "startColumn", at.column, "endLine",
                   at.end_line, "endColumn", at.end_column);
}

// A pull request shows an alert only if its diff holds all of the alert's lines.
static json_t *location(Sources *sources, Span at, const char *text) {
  return json_pack("{s{so so*} so*}", "physicalLocation", "artifactLocation",
                   artifact(sources, at.file), "region",
                   at.line ? region(sources, first_line_of(sources, at)) : NULL, "message",
                   text ? message(plain(sources->arena, text)) : NULL);
}

static void add_step(Sources *sources, json_t *steps, Span at, const char *text) {
  json_array_append_new(steps, json_pack("{so sI}", "location", location(sources, at, text),
                                         "nestingLevel", (json_int_t)json_array_size(steps)));
}

static json_t *code_flows(Sources *sources, const Finding *finding) {
  json_t *flows = json_array();
  EACH (site, finding->sites) {
    if (!site->callers.count)
      continue;
    json_t *steps = json_array();
    for (size_t i = site->callers.count; i--;)
      add_step(sources, steps, site->callers.items[i], "this call leads there");
    add_step(sources, steps, site->at,
             arena_printf(sources->arena, "the %s", site_role_names[site->role]));
    json_array_append_new(flows, json_pack("{s[{so}]}", "threadFlows", "locations", steps));
  }
  return flows;
}

static json_t *fixes(Sources *sources, const Finding *finding) {
  json_t *changes = json_array();
  Map replacements_by_file = {0};
  EACH (edit, finding->edits) {
    json_t **replacements = (json_t **)map_slot(sources->arena, &replacements_by_file,
                                                edit->at.file, strlen(edit->at.file));
    if (!*replacements) {
      *replacements = json_array();
      json_array_append_new(changes, json_pack("{so so}", "artifactLocation",
                                               artifact(sources, edit->at.file), "replacements",
                                               *replacements));
    }
    json_array_append_new(*replacements,
                          json_pack("{so so}", "deletedRegion", region(sources, edit->at),
                                    "insertedContent", message(edit->text)));
  }
  return json_pack("[{so so}]", "description",
                   message(plain(sources->arena, finding->fix ? finding->fix : finding->rule)),
                   "artifactChanges", changes);
}

static json_t *result(Sources *sources, const Finding *finding, const char *fingerprint) {
  Arena *arena = sources->arena;
  const char *text = plain(arena, finding->message);
  const char *verdict = describe_verdict(arena, &finding->verdict);
  if (verdict)
    text = arena_printf(arena, "%s\nverdict: %s", text, plain(arena, verdict));
  if (finding->fix)
    text = arena_printf(arena, "%s\nfix: %s", text, plain(arena, finding->fix));
  json_t *related = json_array(), *own = finding_to_json(finding);
  EACH (note, finding->notes) {
    json_t *place = location(sources, note->at, note->message);
    size_t id = json_array_size(related) + 1;
    json_object_set_new(place, "id", json_integer((json_int_t)id));
    json_array_append_new(related, place);
    text = arena_printf(arena, "%s\n[%s](%zu)", text, plain(arena, note->message), id);
  }
  const CatalogEntry *rule = catalog_entry(finding->rule);
  json_t *json = json_pack(
      "{so si ss so s[o] so so so* s{ss} s{sO sO*}}", "ruleId", json_text(finding->rule),
      "ruleIndex", rule ? (int)(rule - catalog) : -1, "level", severity_names[finding->severity],
      "message", message(text), "locations", location(sources, finding->at, NULL),
      "relatedLocations", related, "codeFlows", code_flows(sources, finding), "fixes",
      finding->edits.count ? fixes(sources, finding) : NULL, "partialFingerprints", "cudalint/v1",
      fingerprint, "properties", "kernels", json_object_get(own, "kernels"), "verdict",
      json_object_get(own, "verdict"));
  json_decref(own);
  return json;
}

static json_t *rules(void) {
  json_t *list = json_array();
  for (const CatalogEntry *rule = catalog; rule->id; rule++) {
    const char *page = page_of(rule->id) ? page_of(rule->id) : rule->summary;
    json_array_append_new(list,
                          json_pack("{ss so so s{ss ss} s{s[ss]}}", "id", rule->id,
                                    "shortDescription", message(rule->summary), "fullDescription",
                                    message(rule->summary), "help", "text", page, "markdown", page,
                                    "properties", "tags", "correctness", "concurrency"));
  }
  return list;
}

static json_t *coverage_notification(Sources *sources, const WrittenKernel *kernel) {
  Arena *arena = sources->arena;
  json_t *places = json_pack("[o]", location(sources, kernel->at, NULL));
  EACH (gap, kernel->coverage.gaps)
    json_array_append_new(places, location(sources, gap->at, gap->message));
  return json_pack("{ss so so s{so}}", "level", "note", "message",
                   message(plain(arena, describe_shortfall(arena, kernel))), "locations", places,
                   "properties", "coverage", coverage_to_json(&kernel->coverage));
}

static json_t *invocation(Sources *sources, const Report *report) {
  json_t *notifications = json_array();
  bool has_failed = false;
  EACH (file, report->files) {
    has_failed |= file->status == FILE_FAILED;
    if (file->status == FILE_COMPLETE)
      continue;
    const char *text =
        arena_printf(sources->arena, "%s: %s", file_status_names[file->status], reason_of(file));
    json_array_append_new(notifications,
                          json_pack("{ss so s[o]}", "level",
                                    file->status == FILE_FAILED ? "error" : "warning", "message",
                                    message(plain(sources->arena, text)), "locations",
                                    location(sources, (Span){.file = file->file}, NULL)));
  }
  const Run *run = &report->run;
  if (run_falls_short(run)) {
    const char *text =
        arena_printf(sources->arena, "%s: %s", run_status_names[run->status], run->reason);
    json_array_append_new(notifications, json_pack("{ss so}", "level", "error", "message",
                                                   message(plain(sources->arena, text))));
  }
  CoverageTally tally = tally_coverage(sources->arena, report);
  json_t *counts = json_object();
  for (CoverageStatus status = 0; status <= COVERAGE_UNCHECKED; status++)
    json_object_set_new(counts, coverage_status_names[status],
                        json_integer((json_int_t)tally.counts[status]));
  EACH (kernel, tally.kernels)
    if (kernel->coverage.status != COVERAGE_CHECKED)
      json_array_append_new(notifications, coverage_notification(sources, kernel));
  return json_pack("{sb so s{so so*}}", "executionSuccessful", !has_failed && !run_falls_short(run),
                   "toolExecutionNotifications", notifications, "properties", "coverage", counts,
                   "run", run->backend ? run_to_json(run) : NULL);
}

json_t *report_to_sarif(Sources *sources, const Report *report) {
  Strings fingerprints = fingerprints_of(sources, report);
  json_t *results = json_array();
  for (size_t i = 0; i < fingerprints.count; i++)
    json_array_append_new(results,
                          result(sources, &report->findings.items[i], fingerprints.items[i]));
  return json_pack("{ss ss s[{s{s{ss ss so}} ss s[o] so}]}", "$schema", SCHEMA, "version", "2.1.0",
                   "runs", "tool", "driver", "name", "cudalint", "semanticVersion",
                   CUDALINT_VERSION, "rules", rules(), "columnKind", "utf16CodeUnits",
                   "invocations", invocation(sources, report), "results", results);
}
