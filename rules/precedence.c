// Where two rules would speak of one access, the one that knows its cause better does.
#include "rules/rules.h"

#include <string.h>

// From the highest rank down. The others speak of no access, and so yield to none.
static const char *const ranked[] = {"cluster-lifetime", "barrier-count",      "async-wait",
                                     "proxy-fence",      "lock-fence",         "publish-fence",
                                     "narrow-scope",     "implicit-warp-sync", "mixed-access",
                                     "shared-race",      "cross-block-race",   "global-race"};

static size_t rank_of(const char *rule) {
  size_t rank = 0;
  while (rank < COUNT_OF(ranked) && strcmp(ranked[rank], rule) != 0)
    rank++;
  return rank;
}

static void accept_drafts(Check *check, bool *is_claimed, Review *review) {
  Arena *arena = check->subject->graph->arena;
  size_t known = review->explained.count;
  EACH (draft, check->drafts) {
    if (draft->premise && is_claimed[draft->premise->id])
      continue;
    PUSH(arena, review->proposals, draft->proposal);
    EACH (access, draft->claims)
      PUSH(arena, review->explained, *access);
  }
  check->drafts.count = 0;
  for (size_t i = known; i < review->explained.count; i++)
    is_claimed[review->explained.items[i]->id] = true;
}

Review settle(Check *checks, size_t count) {
  const Graph *graph = checks->subject->graph;
  bool *is_claimed = NEW_ARRAY(graph->arena, bool, graph->values.count);
  Review review = {0};
  for (size_t rank = 0; rank <= COUNT_OF(ranked); rank++) {
    for (Check *check = checks; check < checks + count; check++) {
      if (rank_of(check->rule) != rank)
        continue;
      accept_drafts(check, is_claimed, &review);
      draft_conflicts(check, is_claimed);
      accept_drafts(check, is_claimed, &review);
    }
  }
  return review;
}
