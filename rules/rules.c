#include "rules/rules.h"

#include "analyzer/embedded.h"

#include <string.h>

const Rule rules[] = {
    {"warp-spin", "a thread waits in a loop for another thread of its own warp", check_warp_spin},
    {"lock-fence", "data is used under a lock that lacks a fence", check_lock_fence},
    {"plain-poll", "a loop waits on memory that it reads with a plain load", check_plain_poll},
    {"grid-sync-launch",
     "a kernel that syncs its grid is launched without the cooperative attribute",
     check_grid_sync_launch},
    {0},
};

const Rule *find_rule(const char *id) {
  for (const Rule *rule = rules; rule->id; rule++)
    if (!strcmp(rule->id, id))
      return rule;
  return NULL;
}

const char *page_of(const Rule *rule) {
  const EmbeddedFile *page = embedded_pages;
  size_t length = strlen(rule->id);
  while (page->name && (strncmp(page->name, rule->id, length) != 0 || page->name[length] != '/'))
    page++;
  return page->text;
}

bool deserves_checks(const Subject *subject) {
  EACH_INSTR (instruction, subject->graph)
    if ((*instruction)->op == OP_BARRIER && (*instruction)->scope == SCOPE_DEVICE)
      return true;
  return subject->waits.count || subject->locks.count;
}
