#include "common/report/findings.h"

#include <stdlib.h>
#include <string.h>

const char *const severity_names[] = {"note", "warning", "error"};
const char *const site_role_names[] = {"loop",   "poll",  "writer", "acquire", "release",
                                       "access", "rival", "sync",   "launch"};
const char *const verdict_status_names[] = {"", "confirmed", "not-reproduced", "not-reached",
                                            "inconclusive"};
const char *const fault_kind_names[] = {"",           "hang",      "race", "launch-failure",
                                        "divergence", "early-exit"};
const char *const schedule_names[] = {"native", "lockstep"};
const char *const parameter_kind_names[] = {"scalar", "pointer", "other"};
const char *const file_status_names[] = {"complete", "partial", "failed"};
const char *const memory_space_names[] = {"", "global", "shared"};
const char *const run_status_names[] = {"finished", "not-run", "stopped", "failed"};

static int compare_findings(const void *left, const void *right) {
  const Finding *a = left, *b = right;
  int order = strcmp(a->at.file, b->at.file);
  if (!order && a->at.line != b->at.line)
    order = a->at.line < b->at.line ? -1 : 1;
  if (!order && a->at.column != b->at.column)
    order = a->at.column < b->at.column ? -1 : 1;
  if (!order)
    order = strcmp(a->rule, b->rule);
  return order ? order : strcmp(a->message, b->message);
}

void sort_findings(Report *report) {
  if (report->findings.count)
    qsort(report->findings.items, report->findings.count, sizeof(Finding), compare_findings);
}

const char *headline_of(Arena *arena, const Verdict *verdict) {
  const Account *account = &verdict->account;
  const char *told =
      account->headline && verdict->evidence ? strstr(verdict->evidence, account->told) : NULL;
  return told ? arena_printf(arena, "%.*s%s%s", (int)(told - verdict->evidence), verdict->evidence,
                             account->headline, told + strlen(account->told))
              : verdict->evidence;
}
