#include "common/report/catalog.h"

#include "common/base/embedded.h"
#include "common/base/text.h"

#include <string.h>

const CatalogEntry catalog[] = {
#define RULE(id, check, symptom, summary) {id, summary},
#include "common/report/rules.def"
#undef RULE
    {DYNAMIC_HANG, "a kernel that no rule flagged hung on the GPU"},
    {DYNAMIC_RACE, "two accesses that no rule flagged raced when the program ran"},
    {UNUSED_SUPPRESSION, "a comment suppresses a finding that is not there"},
    {0},
};

const CatalogEntry *catalog_entry(const char *id) {
  for (const CatalogEntry *entry = catalog; entry->id; entry++)
    if (!strcmp(entry->id, id))
      return entry;
  return NULL;
}

const char *page_of(const char *id) {
  for (const EmbeddedFile *page = embedded_pages; page->name; page++) {
    const char *rest = after_prefix(page->name, id);
    if (rest && *rest == '/')
      return page->text;
  }
  return NULL;
}

const char *check_rule_id(Arena *arena, const char *id) {
  if (catalog_entry(id))
    return NULL;
  Strings ids = {0};
  for (const CatalogEntry *entry = catalog; entry->id; entry++)
    PUSH(arena, ids, entry->id);
  const char *hint = suggestion(arena, id, ids);
  return arena_printf(arena, "there is no rule '%s'%s", id,
                      *hint ? hint : "; `cudalint rules` lists them");
}
