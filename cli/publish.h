// Prints a report, and gives the exit status.
#ifndef CUDALINT_CLI_PUBLISH_H
#define CUDALINT_CLI_PUBLISH_H

#include "cli/options.h"
#include "common/report/json.h"

// Findings to stdout in the chosen format, and then conclude_report().
int publish_report(Sources *sources, const Report *report, const Options *options);
// Names the unread files on stderr. Returns the exit status.
int conclude_report(const Report *report, const Options *options);
void outlive_closed_pipes(void);

#endif
