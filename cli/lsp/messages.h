// The Language Server Protocol's framing, and its forms of our findings.
#ifndef CUDALINT_LSP_MESSAGES_H
#define CUDALINT_LSP_MESSAGES_H

#include "common/report/coverage.h"
#include "common/report/json.h"

// NULL at the end of the input; JSON's null for a message that does not parse.
json_t *receive_message(void);
// Takes the message over.
void send_message(json_t *message);

bool is_file_uri(const char *uri);
// NULL unless the URI names a file.
const char *path_of_uri(Arena *arena, const char *uri);
const char *uri_of_path(Sources *sources, const char *path);
json_t *finding_to_diagnostic(Sources *sources, const Finding *finding);
json_t *coverage_to_diagnostic(Sources *sources, const WrittenKernel *kernel);
json_t *unread_file_diagnostic(Arena *arena, const char *reason);
// For a finding that has edits. `uris` maps ours for the open files to the editor's own.
json_t *finding_to_action(Sources *sources, const Finding *finding, json_t *uris);

#endif
