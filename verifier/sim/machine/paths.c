// How the lanes of a warp part and come together again.
#include "verifier/sim/machine/machine.h"

#include <string.h>

LanePath *split_off(Warp *warp, LanePath *path, Lanes lanes) {
  if (lanes == path->lanes)
    return path;
  LanePath *fresh = &warp->paths[warp->path_count++];
  *fresh = *path;
  fresh->lanes = lanes;
  path->lanes &= ~lanes;
  return fresh;
}

// With no room for another join, the lanes stay apart until an outer one.
void expect_join(Warp *warp, LanePath *path, uint32_t pc) {
  const Join *current = &warp->joins[path->join];
  if (pc == NO_PC || (path->join && current->pc == pc && current->frame == path->frame))
    return;
  unsigned index = 1;
  while (index < warp->join_count && warp->joins[index].lanes)
    index++;
  if (index == MOST_JOINS)
    return;
  warp->join_count = index < warp->join_count ? warp->join_count : index + 1;
  warp->joins[index] = (Join){path->lanes, pc, path->frame, path->join};
  path->join = (uint8_t)index;
}

static void remove_path(Warp *warp, LanePath *path) {
  warp->path_count--;
  memmove(path, path + 1, (size_t)(warp->paths + warp->path_count - path) * sizeof *path);
}

static void merge_paths(Warp *warp) {
  for (LanePath *path = warp->paths; path < warp->paths + warp->path_count; path++) {
    for (LanePath *other = warp->paths + warp->path_count - 1; other > path; other--) {
      if (other->pc != path->pc || other->frame != path->frame || other->join != path->join ||
          other->state != path->state || other->barrier != path->barrier)
        continue;
      path->lanes |= other->lanes;
      remove_path(warp, other);
    }
  }
}

static void pass_join(Warp *warp, LanePath *path) {
  Join *join = &warp->joins[path->join];
  join->lanes &= ~path->lanes;
  path->join = join->outer;
  path->state = PATH_RUNS;
  warp->turns_in_a_row = 0;
}

void settle_paths(Warp *warp) {
  merge_paths(warp);
  for (LanePath *path = warp->paths; path < warp->paths + warp->path_count; path++)
    if (path->state == PATH_AT_JOIN && path->lanes == warp->joins[path->join].lanes)
      pass_join(warp, path);
}

bool give_up_join(Warp *warp) {
  LanePath *innermost = NULL;
  for (LanePath *path = warp->paths; path < warp->paths + warp->path_count; path++)
    if (path->state == PATH_AT_JOIN &&
        (!innermost || !(warp->joins[path->join].lanes & ~warp->joins[innermost->join].lanes)))
      innermost = path;
  if (innermost)
    pass_join(warp, innermost);
  return innermost;
}

void end_path(Warp *warp, LanePath *path) {
  warp->alive &= ~path->lanes;
  for (unsigned i = 1; i < warp->join_count; i++)
    warp->joins[i].lanes &= ~path->lanes;
  abandon_frames(path->frame, path->lanes);
  remove_path(warp, path);
}
