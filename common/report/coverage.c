#include "common/report/coverage.h"

#include "common/base/files.h"
#include "common/base/map.h"

#include <string.h>

enum { MOST_GAPS_OF_A_KIND = 8, MOST_SCENARIOS = 16 };

const GapKindInfo gap_kinds[] = {
#define GAP(name, id, makes_file_partial, advice) {id, makes_file_partial, advice},
#include "common/report/gaps.def"
#undef GAP
};
const char *const coverage_status_names[] = {"checked", "partly", "unchecked"};

void add_gap(Arena *arena, Coverage *coverage, Gap gap) {
  coverage->status = coverage->status ? coverage->status : COVERAGE_PARTLY;
  unsigned alike = 0;
  EACH (known, coverage->gaps) {
    if (known->kind != gap.kind)
      continue;
    if (++alike == MOST_GAPS_OF_A_KIND ||
        (known->at.line == gap.at.line && !strcmp(known->at.file, gap.at.file)))
      return;
  }
  gap.message = arena_strdup(arena, gap.message);
  PUSH(arena, coverage->gaps, gap);
}

void merge_coverage(Arena *arena, Coverage *into, const Coverage *other) {
  into->status = other->status > into->status ? other->status : into->status;
  into->was_simulated |= other->was_simulated;
  EACH (gap, other->gaps)
    add_gap(arena, into, *gap);
  EACH (scenario, other->scenarios)
    if (into->scenarios.count < MOST_SCENARIOS && !lists_text(into->scenarios, *scenario))
      PUSH(arena, into->scenarios, arena_strdup(arena, *scenario));
}

// A template's pattern counts only if no file instantiates it.
CoverageTally tally_coverage(Arena *arena, const Report *report) {
  CoverageTally tally = {0};
  Map by_place = {0};
  typedef struct {
    size_t index;
    bool is_pattern;
  } Entry;
  for (int wants_patterns = 0; wants_patterns < 2; wants_patterns++) {
    EACH (file, report->files) {
      EACH (kernel, file->kernels) {
        if (wants_patterns != !kernel->spelling || !kernel->has_coverage)
          continue;
        const char *key = arena_printf(arena, "%s:%u %s", resolved_path(arena, kernel->at.file),
                                       kernel->at.end_line, kernel->name);
        Entry **entry = (Entry **)map_slot(arena, &by_place, key, strlen(key));
        if (!*entry) {
          *(*entry = NEW(arena, Entry)) = (Entry){tally.kernels.count, wants_patterns};
          PUSH(arena, tally.kernels, (WrittenKernel){kernel->name, .at = kernel->at});
        }
        if ((*entry)->is_pattern == wants_patterns && tally.kernels.items)
          merge_coverage(arena, &tally.kernels.items[(*entry)->index].coverage, &kernel->coverage);
      }
    }
  }
  EACH (kernel, tally.kernels)
    tally.counts[kernel->coverage.status]++;
  return tally;
}

const char *describe_shortfall(Arena *arena, const WrittenKernel *kernel) {
  return arena_printf(arena, "'%s' was %s", kernel->name,
                      kernel->coverage.status == COVERAGE_PARTLY ? "checked only in part"
                                                                 : "not checked");
}
