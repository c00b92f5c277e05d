// A marker kernel before and after each launch puts its bounds into the log. Where that leaves it
// open which of several launches a grid is part of, it gets the order of them all.
#include "verifier/gpu/grids.h"

static Submission *submission_of(const Grids *grids, uint32_t serial) {
  return serial && serial <= grids->submissions.count ? &grids->submissions.items[serial - 1]
                                                      : NULL;
}

void note_order(Grids *grids, const OrderRecord *record, const Work *work) {
  grids->launches_interleave |= record->is_interleaved;
  // Its nodes may wait for any event, record any, or tell the host.
  bool is_opaque = work->record.has_hidden_order;
  if (is_opaque)
    follow_order(grids->arena, &grids->order, &(OrderRecord){.kind = HOST_AWAITS_ALL});
  Prerequisites prerequisites = follow_order(grids->arena, &grids->order, record);
  if (is_opaque)
    follow_order(grids->arena, &grids->order, &(OrderRecord){.kind = HOST_AWAITS_ALL});
  if (is_opaque)
    doubt_timeline(&grids->recorder->timeline);
  if (is_opaque || work->record.has_transfers)
    note_transfer(&grids->transfers, (TransferRecord){ALL_MEMORY, ALL_MEMORY},
                  (uint32_t)grids->submissions.count);
  if (record->serial)
    PUSH(grids->arena, grids->submissions,
         (Submission){.work = work, .prerequisites = prerequisites});
}

static bool lists(Serials serials, uint32_t serial) {
  EACH (each, serials)
    if (*each == serial)
      return true;
  return false;
}

static void remove_serial(Serials *serials, uint32_t serial) {
  for (size_t i = serials->count; i--;)
    if (serials->items[i] == serial)
      serials->items[i] = serials->items[--serials->count];
}

static void gather_grids(Grids *grids, uint32_t serial) {
  EACH (grid, grids->grids)
    if (lists(grid->candidates, serial))
      order_grids(grids->recorder->detector, grid->number, submission_of(grids, serial)->point);
}

bool begin_launch(Grids *grids, uint32_t serial, uint32_t marker) {
  Submission *submission = submission_of(grids, serial);
  if (!submission)
    return false;
  const Prerequisites *before = &submission->prerequisites;
  grids->launches_remembered++;
  if (!grids->running.count &&
      (before->host_awaited_all ||
       (before->is_after_all && grids->launches_remembered > MOST_LAUNCHES_REMEMBERED))) {
    forget_past(grids->recorder->detector);
    forget_transfers(&grids->transfers, serial);
    grids->launches_remembered = 0;
  }
  submission->point = record_grid(grids->recorder, (GridOrigin){0}, false);
  submission->marker = marker;
  submission->has_begun = true;
  const Submission *previous = submission_of(grids, before->previous);
  if (previous && previous->only_grid && submission->work->launches.count == 1 &&
      submission->work->launches.items->record.starts_early)
    submission->predecessor = before->previous;
  EACH (earlier, before->launches) {
    if (!submission_of(grids, *earlier)->has_begun || *earlier == submission->predecessor)
      continue;
    gather_grids(grids, *earlier);
    order_grids(grids->recorder->detector, submission_of(grids, *earlier)->point,
                submission->point);
  }
  order_after_reads(&grids->transfers, serial, submission->point);
  PUSH(grids->arena, grids->running, serial);
  return true;
}

void end_launch(Grids *grids, uint32_t serial) {
  gather_grids(grids, serial);
  const Submission *ended = submission_of(grids, serial);
  if (ended && ended->predecessor)
    order_grids(grids->recorder->detector, submission_of(grids, ended->predecessor)->point,
                ended->point);
  if (lists(grids->running, serial))
    order_before_writes(&grids->transfers, serial, submission_of(grids, serial)->point);
  remove_serial(&grids->running, serial);
  size_t kept = 0;
  EACH (grid, grids->grids) {
    remove_serial(&grid->candidates, serial);
    if (grid->candidates.count)
      grids->grids.items[kept++] = *grid;
    else
      close_arrivals(&grids->recorder->arrivals, grid->number, true);
  }
  grids->grids.count = kept;
}

static const SeenLaunch *launch_with(const Work *work, const Probe *probe) {
  EACH (launch, work->launches)
    if (launch_holds(launch, probe))
      return launch;
  return NULL;
}

// A context numbers its grids as they are launched, so a plain launch follows its marker.
static Serials find_candidates(Grids *grids, uint32_t id, const Probe *probe) {
  Serials candidates = {0};
  EACH (serial, grids->running) {
    const Submission *submission = submission_of(grids, *serial);
    if (!launch_with(submission->work, probe))
      continue;
    bool follows_marker = !grids->launches_interleave && submission->work->launches.count == 1 &&
                          ((submission->marker + 1) & LOG_NUMBER_MASK) == id;
    candidates.count = follows_marker ? 0 : candidates.count;
    PUSH(grids->arena, candidates, *serial);
    if (follows_marker)
      break;
  }
  return candidates;
}

// Whether some node of the graph that holds the first probe may come before one that holds the
// second.
static bool may_lead(const Work *work, const Probe *earlier, const Probe *later) {
  for (size_t i = 0; i < work->launches.count; i++) {
    EACH (launch, work->launches) {
      bool is_unordered = launch == &work->launches.items[i] ||
                          (i < 64 && launch->record.unordered_kernels >> i & 1);
      if (!is_unordered && launch_holds(&work->launches.items[i], earlier) &&
          launch_holds(launch, later))
        return true;
    }
  }
  return false;
}

static bool may_follow(const Grids *grids, const RunningGrid *earlier, const RunningGrid *later) {
  EACH (serial, later->candidates)
    if (lists(earlier->candidates, *serial) &&
        may_lead(submission_of(grids, *serial)->work, earlier->probe, later->probe))
      return true;
  return false;
}

static void join_launch(Grids *grids, Submission *submission, const RunningGrid *grid) {
  Detector *detector = grids->recorder->detector;
  const Submission *predecessor = submission_of(grids, submission->predecessor);
  bool is_alone = grid->candidates.count == 1 && submission->work->launches.count == 1;
  order_grids(detector, submission->point, grid->number);
  if (predecessor && is_alone)
    start_early(detector, predecessor->only_grid - 1, grid->number);
  else if (predecessor)
    order_grids(detector, predecessor->point, grid->number);
  submission->only_grid = is_alone ? grid->number + 1 : 0;
}

bool find_grid(Grids *grids, uint32_t id, const Probe *probe, unsigned cluster_size,
               uint32_t *number) {
  for (size_t i = grids->grids.count; i--;) {
    *number = grids->grids.items[i].number;
    if (grids->grids.items[i].id == id)
      return true;
  }
  RunningGrid grid = {.id = id, .candidates = find_candidates(grids, id, probe), .probe = probe};
  if (!grid.candidates.count)
    return false;
  const SeenLaunch *launch =
      launch_with(submission_of(grids, grid.candidates.items[0])->work, probe);
  TimedStep *step = grid.candidates.count == 1
                        ? launch_numbered(&grids->recorder->timeline, *grid.candidates.items)
                        : NULL;
  *number = grid.number = record_grid(grids->recorder, (GridOrigin){launch, cluster_size, step},
                                      probe->has_narrow_scopes);
  EACH (serial, grid.candidates)
    join_launch(grids, submission_of(grids, *serial), &grid);
  EACH (other, grids->grids)
    if (may_follow(grids, other, &grid))
      order_grids(grids->recorder->detector, other->number, grid.number);
  PUSH(grids->arena, grids->grids, grid);
  return true;
}
