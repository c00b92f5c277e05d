// Reads and writes a Report.
#ifndef CUDALINT_REPORT_JSON_H
#define CUDALINT_REPORT_JSON_H

#include "common/report/findings.h"
#include "common/report/sources.h"

#include <jansson.h>
#include <stdio.h>

json_t *report_to_json(const Report *report);
// Appends to `report`. Returns NULL, or what is wrong with the JSON.
const char *report_from_json(Arena *arena, json_t *json, Report *report);
// Takes a file as people save it. Returns NULL, or what is wrong, with the path.
const char *read_json(Arena *arena, const char *path, json_t **json);
const char *read_report(Arena *arena, const char *path, Report *report);

// Bytes that are not UTF-8 become U+FFFD, since JSON cannot hold them. NULL gives NULL.
json_t *json_text(const char *text);
// NULL if the member is absent or not a string.
const char *get_text(Arena *arena, json_t *object, const char *key);
#define EACH_MEMBER(member, object, key)                                                           \
  for (size_t index = 0; (member = json_array_get(json_object_get(object, key), index)); index++)

json_t *strings_to_json(Strings strings);
Strings strings_from_json(Arena *arena, json_t *array);
json_t *span_to_json(Span span);
bool span_from_json(Arena *arena, json_t *json, Span *span);
json_t *coverage_to_json(const Coverage *coverage);
json_t *file_to_json(const FileResult *file);
bool file_from_json(Arena *arena, json_t *json, FileResult *file);
json_t *run_to_json(const Run *run);
bool run_from_json(Arena *arena, json_t *json, Run *run);
json_t *finding_to_json(const Finding *finding);
bool finding_from_json(Arena *arena, json_t *json, Finding *finding);

#endif
