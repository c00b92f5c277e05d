// Checks each access against the few that its word remembers (PTX ISA 8.7.1).
#include "verifier/races/state.h"

#include <string.h>

typedef struct {
  Detector *detector;
  const Step *step;
  Word *word;
  uint64_t address; // Of the word.
  uint8_t bytes;
} Access;

static const Operation *operation_in(const Access *access, unsigned place) {
  return &access->detector->operations.items[access->word->operations[place]];
}

static bool are_morally_strong(const Access *access, unsigned place) {
  const Operation *old = operation_in(access, place), *new = access->step->operation;
  if (!is_strong(old) || !is_strong(new) || old->roles & new->roles & ROLE_DATA)
    return false;
  Level level = level_of(old) < level_of(new) ? level_of(old) : level_of(new);
  return level == LEVEL_DEVICE ||
         level >=
             level_between(access->detector, access->word->threads[place], access->step->thread_id);
}

static bool was_observed(const Access *access, unsigned place) {
  Detector *detector = access->detector;
  const Operation *old = operation_in(access, place);
  uint32_t cell = is_strong(old) && old->action != ACTION_READ
                      ? table_get(&detector->cell_by_word, access->address, 0)
                      : 0;
  ActorId value = cell ? detector->cells.items[cell].value : 0;
  Points targets = targets_of(detector, access->step->thread_id);
  return value && find_path(&detector->history, &(Points){{{value, access->word->times[place]}}, 1},
                            &targets) != PATH_NONE;
}

static Path path_from(const Access *access, unsigned place) {
  Path path = path_between(access->detector, access->word->threads[place],
                           access->word->times[place], access->step->thread_id);
  return path != PATH_FOUND && was_observed(access, place) ? PATH_FOUND : path;
}

// Returns whether the earlier access is known to come first.
static bool check_pair(const Access *access, unsigned place) {
  const Word *word = access->word;
  if (word->threads[place] == access->step->thread_id)
    return true;
  if (are_morally_strong(access, place) ||
      is_reported(access->detector, word->operations[place], access->step->event->operation))
    return false;
  Path path = path_from(access, place);
  if (path != PATH_FOUND)
    report_race(access->detector, access->step, word->threads[place], word->times[place],
                word->operations[place], path);
  return path == PATH_FOUND;
}

static bool overlaps(const Access *access, unsigned place) {
  return access->word->threads[place] && access->word->bytes[place] & access->bytes;
}

// A place that is free, or that holds the same access again; or else the oldest, and a read if any.
static void remember(const Access *access, bool is_agreed) {
  Word *word = access->word;
  const Step *step = access->step;
  unsigned chosen = 0;
  uint64_t least = UINT64_MAX;
  for (unsigned place = 0; place < ACCESSES_IN_WORD; place++) {
    bool repeats = word->threads[place] == step->thread_id &&
                   word->operations[place] == step->event->operation &&
                   word->bytes[place] == access->bytes;
    uint64_t worth = repeats ? 0
                     : !word->threads[place]
                         ? 1
                         : (uint64_t)(1 + (operation_in(access, place)->action != ACTION_READ))
                                   << 32 |
                               word->times[place];
    chosen = worth < least ? place : chosen;
    least = worth < least ? worth : least;
  }
  word->threads[chosen] = step->thread_id;
  word->times[chosen] = access->detector->history.now;
  word->operations[chosen] = step->event->operation;
  word->values[chosen] = step->event->value;
  word->bytes[chosen] = access->bytes;
  word->is_agreed[chosen] = is_agreed;
}

static void check_read(const Access *access) {
  for (unsigned place = 0; place < ACCESSES_IN_WORD; place++)
    if (overlaps(access, place) && operation_in(access, place)->action != ACTION_READ &&
        !access->word->is_agreed[place])
      check_pair(access, place);
  remember(access, false);
}

static bool stores_same_value(const Access *access, unsigned place) {
  return access->step->operation->action == ACTION_WRITE &&
         operation_in(access, place)->action == ACTION_WRITE &&
         access->word->bytes[place] == access->bytes &&
         access->word->values[place] == access->step->event->value;
}

static bool changes_nothing(const Access *access) {
  const Word *word = access->word;
  Time latest = 0;
  bool is_same = false;
  for (unsigned place = 0;
       access->step->operation->action == ACTION_WRITE && place < ACCESSES_IN_WORD; place++) {
    if (!overlaps(access, place) || operation_in(access, place)->action == ACTION_READ ||
        word->times[place] < latest)
      continue;
    latest = word->times[place];
    is_same = stores_same_value(access, place);
  }
  return is_same;
}

// It is accepted practice for several threads to store one value. Each may then read it back.
static void check_write(const Access *access) {
  Word *word = access->word;
  bool is_agreed = changes_nothing(access);
  for (unsigned place = 0; place < ACCESSES_IN_WORD; place++) {
    if (!overlaps(access, place) ||
        (is_agreed && operation_in(access, place)->action == ACTION_READ))
      continue;
    if (stores_same_value(access, place))
      word->is_agreed[place] = word->is_agreed[place] || path_from(access, place) != PATH_FOUND;
    else if (check_pair(access, place) && !is_strong(access->step->operation) && !is_agreed &&
             !(word->bytes[place] & ~access->bytes))
      word->threads[place] = 0;
  }
  remember(access, is_agreed);
}

static void note_peeks(Detector *detector, const Step *step) {
  Thread *thread = step->thread;
  Action action = step->operation->action;
  uint32_t word = (uint32_t)(step->address / WORD_SIZE), operation = step->event->operation;
  unsigned checked = action == ACTION_UPDATE ? (1U << PEEKS) - 1
                     : action == ACTION_READ ? thread->peeks_before_atomic
                                             : 0;
  for (unsigned i = 0; checked && i < PEEKS; i++)
    if (checked >> i & 1 && thread->peeks[i].word == word &&
        thread->peeks[i].operation != operation + 1 && thread->peeks[i].operation)
      detector->is_peek.items[thread->peeks[i].operation - 1] = true;
  if (action != ACTION_READ || step->operation->roles & ROLE_DATA)
    return;
  unsigned next = thread->peek_count++ % PEEKS;
  thread->peeks[next].word = word;
  thread->peeks[next].operation = operation + 1;
  thread->peeks_before_atomic &= (uint8_t)~(1U << next);
}

void check_access(Detector *detector, const Step *step) {
  enum { LINE_SIZE = WORDS_IN_LINE * WORD_SIZE };
  uint32_t *slot = table_slot(&detector->line_by_address, step->address / LINE_SIZE, 0);
  if (!*slot)
    memset(&detector->lines.items[ *slot = ++detector->lines.last], 0, sizeof(Line));
  Line *line = &detector->lines.items[*slot];
  unsigned first = step->address % LINE_SIZE;
  uint32_t bytes = (uint32_t)(((UINT64_C(1) << step->operation->size) - 1) << first);
  note_peeks(detector, step);
  for (unsigned i = first / WORD_SIZE; i < WORDS_IN_LINE && bytes >> i * WORD_SIZE; i++) {
    Access access = {detector, step, &line->words[i],
                     step->address - first + (uint64_t)i * WORD_SIZE, bytes >> i * WORD_SIZE & 0xf};
    if (step->operation->action == ACTION_READ)
      check_read(&access);
    else
      check_write(&access);
  }
}
