// Where everything is watched on a GPU, a kernel's bulk would crowd its few words of hand-off out
// of the sample. This picks the accesses whose addresses get a larger share.
#ifndef CUDALINT_WATCH_FAVOUR_H
#define CUDALINT_WATCH_FAVOUR_H

#include "verifier/watch/watchlist.h"

// Sets `is_favoured` in those of `probes`, from `first` on, which are all of that function.
void favour_hand_offs(const PtxFunction *function, const Watching *watchings, Probes probes,
                      size_t first);

#endif
