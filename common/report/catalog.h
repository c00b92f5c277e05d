// Every id that a finding can have, with what the reports say of it.
#ifndef CUDALINT_REPORT_CATALOG_H
#define CUDALINT_REPORT_CATALOG_H

#include "common/base/arena.h"

// What `verify --all` finds by itself.
#define DYNAMIC_HANG "dynamic-hang"
#define DYNAMIC_RACE "dynamic-race"
#define UNUSED_SUPPRESSION "unused-suppression"

typedef struct {
  const char *id, *summary;
} CatalogEntry;

// Ends with a NULL id.
extern const CatalogEntry catalog[];
const CatalogEntry *catalog_entry(const char *id);
// The rule's page, in Markdown; NULL for an id that is no rule of the analyzer.
const char *page_of(const char *id);
// NULL if the id is known; else a message that suggests one.
const char *check_rule_id(Arena *arena, const char *id);

#endif
