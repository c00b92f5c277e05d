// The ways to print a Report, other than its own JSON.
#ifndef CUDALINT_FORMATS_H
#define CUDALINT_FORMATS_H

#include "common/report/catalog.h"
#include "common/report/json.h"

void write_text_report(Sources *sources, const Report *report, bool color);
void write_html_report(Sources *sources, const Report *report);
// Also appends to the step's summary. Returns NULL, or why it could not.
const char *write_github_report(Sources *sources, const Report *report);
json_t *report_to_sarif(Sources *sources, const Report *report);
json_t *report_to_gitlab(Sources *sources, const Report *report);

// descriptions.c
// From the root of the repository that we run in, if the file lies there; else absolute.
const char *repository_path(Sources *sources, const char *path);
// One for each finding. They stay the same when lines move.
Strings fingerprints_of(Sources *sources, const Report *report);
// "confirmed (hang): ...", or NULL.
const char *describe_verdict(Arena *arena, const Verdict *verdict);
// The same, but for its replay and what its account tells.
const char *describe_briefly(Arena *arena, const Verdict *verdict);
// The message, the verdict, the fix and each note, with `separator` between them.
const char *describe_in_full(Sources *sources, const Finding *finding, const char *separator);

#endif
