#include "verifier/gpu/deadlock.h"

#include "verifier/gpu/rewrite/posts.h"
#include "verifier/judge/evidence.h"
#include "verifier/watch/operations.h"

#include <string.h>

// Far longer than another process keeps the GPU.
enum { STILL_TICKS = 50 };

static const PtxStatement *barrier_of(const Client *client, const WarpPost *post,
                                      const SeenLaunch **launch) {
  const PtxFunction *kernel = NULL;
  const PtxStatement *barrier = NULL;
  EACH (module, client->modules)
    if (module->number && module->number == post->barrier >> POSTED_MODULE_SHIFT)
      barrier = posted_statement(module->plan, post->barrier, &kernel);
  Works running = barrier ? running_works(client->arena, client) : (Works){0};
  EACH (work, running)
    EACH (each, (*work)->launches)
      if (each->kernel && each->kernel->function == kernel)
        *launch = each;
  return barrier;
}

static const char *describe_waiting(Arena *arena, const WarpPost *posts, const SeenLaunch *launch,
                                    uint32_t barrier) {
  uint32_t threads[MOST_WARPS] = {0};
  for (unsigned warp = 0; warp * WARP_SIZE < block_size(launch); warp++)
    threads[warp] = posts[warp].barrier == barrier ? UINT32_MAX : 0;
  return describe_thread_set(arena, threads);
}

static bool is_first_at_barrier(const WarpPost *posts, unsigned warp) {
  for (unsigned other = 0; other < warp; other++)
    if (posts[other].barrier == posts[warp].barrier)
      return false;
  return true;
}

static bool judge_block(const Client *client, const WarpPost *posts, Observation *run) {
  Arena *arena = client->arena;
  const SeenLaunch *launch = NULL;
  for (unsigned warp = 0; warp < POSTS_OF_A_BLOCK && !launch; warp++)
    barrier_of(client, &posts[warp], &launch);
  unsigned warps = launch ? (block_size(launch) + WARP_SIZE - 1) / WARP_SIZE : 0, waiting = 0;
  for (unsigned warp = 0; warp < warps; warp++) {
    if (!posts[warp].barrier || posts[warp].grid != posts->grid ||
        posts[warp].block != posts->block)
      return false;
    waiting += posts[warp].barrier != WARP_HAS_ENDED;
  }
  if (!waiting)
    return false;
  const char *text = arena_printf(arena, "in block %s of %s",
                                  describe_index(arena, posts->block, launch->record.grid),
                                  describe_launch(arena, launch));
  for (unsigned warp = 0; warp < warps; warp++) {
    const PtxStatement *barrier = barrier_of(client, &posts[warp], &launch);
    if (!barrier || !is_first_at_barrier(posts, warp))
      continue;
    run->blocked_at = source_place(launch->plan, barrier->location);
    run->counted_barrier = barrier_count(&barrier->instruction) ? barrier : run->counted_barrier;
    text = arena_printf(arena, "%s, %s wait at the barrier at %s", text,
                        describe_waiting(arena, posts, launch, posts[warp].barrier),
                        describe_line(arena, run->blocked_at));
  }
  run->blocked_launch = launch;
  run->blockage = arena_printf(arena, "%s; no other thread of the block is left to come", text);
  return true;
}

bool track_deadlocks(DeadlockTracker *tracker, const Client *client, Observation *observation) {
  for (unsigned block = 0; block < POSTING_BLOCKS; block++) {
    bool is_still = true;
    for (unsigned warp = 0; warp < POSTS_OF_A_BLOCK; warp++) {
      WarpPost post = client->board->signals.posts[block][warp];
      is_still &= !memcmp(&post, &tracker->posts[block][warp], sizeof post);
      tracker->posts[block][warp] = post;
    }
    tracker->still_ticks[block] = is_still ? tracker->still_ticks[block] + 1 : 0;
    if (tracker->still_ticks[block] == STILL_TICKS &&
        judge_block(client, tracker->posts[block], observation))
      return true;
  }
  return false;
}
