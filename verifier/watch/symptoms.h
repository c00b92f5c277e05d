// What the verifier needs to know of a finding.
#ifndef CUDALINT_WATCH_SYMPTOMS_H
#define CUDALINT_WATCH_SYMPTOMS_H

#include "common/report/catalog.h"
#include "common/report/findings.h"

typedef enum {
  SYMPTOM_NONE,         // Nothing here can confirm it.
  SYMPTOM_SCHEDULE,     // A wait that hangs if the lanes of a warp run in lock step.
  SYMPTOM_POLL,         // A wait on a read that the compiler or a cache can keep.
  SYMPTOM_LAUNCH,       // A plain launch that fails.
  SYMPTOM_GRID_SIZE,    // A cooperative launch that may not fit the GPU.
  SYMPTOM_RACE,         // Accesses that nothing orders.
  SYMPTOM_GRID_WAIT,    // A wait for blocks that never come.
  SYMPTOM_ARRIVALS,     // A barrier or collective that threads reach unevenly.
  SYMPTOM_STREAM_ORDER, // Operations of the host and its streams that nothing orders.
} Symptom;

Symptom symptom_of(const Finding *finding);
bool is_about_a_wait(const Finding *finding);
bool is_about_streams(const Finding *finding);
bool is_about_a_lock(const Finding *finding);
bool is_about_async_work(const Finding *finding);
// Whether its verdict comes from a run that logs.
bool needs_log(const Finding *finding);
// The finding's first site in that role, or NULL.
const Site *site_of(const Finding *finding, SiteRole role);
// Whether the kernel itself holds a write that can end the finding's wait.
bool has_writer_in_kernel(const Finding *finding);
// The finding's loop; without such a site, its own place.
Site loop_site(const Finding *finding);
bool span_holds_line(Span span, unsigned line);
// Whether the symbol of a kernel is that of `name`, which has no template arguments: "ns::push".
bool is_kernel_named(const char *symbol, const char *name);
bool names_kernel(const Finding *finding, const char *symbol);
// "ns::push" for _ZN2ns4pushIiEEvPT_. A symbol that is not mangled is its own name.
const char *kernel_name(Arena *arena, const char *symbol);
// "tile" for a function's _ZZ4scanPiE4tile.
const char *variable_name(Arena *arena, const char *symbol);
// Where the report has the kernel's definition, or a place that stands for none.
Span kernel_place(const Report *report, const char *symbol);
// Whether two paths name one file. Where one does not exist on this machine, the last parts decide.
bool is_same_file(const char *left, const char *right);

#endif
