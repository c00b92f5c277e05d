// Reads and writes a Report.
#ifndef CUDALINT_REPORT_H
#define CUDALINT_REPORT_H

#include "common/findings.h"
#include "common/options.h"

#include <jansson.h>
#include <stdio.h>

json_t *report_to_json(const Report *report);
// Appends to `report`. Returns NULL, or what is wrong with the JSON.
const char *report_from_json(Arena *arena, json_t *json, Report *report);
const char *read_report(Arena *arena, const char *path, Report *report);

// Bytes that are not UTF-8 become U+FFFD, since JSON cannot hold them. NULL gives NULL.
json_t *json_text(const char *text);
json_t *span_to_json(Span span);
bool span_from_json(Arena *arena, json_t *json, Span *span);
json_t *finding_to_json(const Finding *finding);
bool finding_from_json(Arena *arena, json_t *json, Finding *finding);

void write_text_report(FILE *out, const Report *report, bool color);

// Findings to stdout in the chosen format, unread files to stderr. Returns the exit status.
int publish_report(const Report *report, const Options *options);

#endif
