// Checks each access against the few that its word remembers (PTX ISA 8.7.1).
#include "common/order/state.h"

#include <limits.h>
#include <string.h>

typedef struct {
  Detector *detector;
  const Occurrence *step;
  Word *word;
  unsigned bytes, marks;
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
  uint32_t cell = is_strong(old) && old->action != ACTION_READ ? access->word->cell : 0;
  ActorId value = cell ? detector->cells.items[cell].value : 0;
  Points targets = targets_of(detector, access->step->thread_id);
  return value && find_path(&detector->history, &(Points){{{value, access->word->times[place]}}, 1},
                            &targets) != PATH_NONE;
}

static Reach path_from(const Access *access, unsigned place) {
  Reach path = path_between(access->detector, access->word->threads[place],
                            access->word->times[place], access->step->thread_id);
  return path != PATH_FOUND && was_observed(access, place) ? PATH_FOUND : path;
}

// Returns whether the earlier access is known to come first.
static bool check_pair(const Access *access, unsigned place) {
  const Word *word = access->word;
  const Occurrence *step = access->step;
  bool is_own = word->threads[place] == step->thread_id;
  if (is_own && !step->operation->is_async_proxy)
    return true;
  if (are_morally_strong(access, place) ||
      is_reported(access->detector, word->operations[place], step->event->operation) ||
      (step->operation->queue &&
       are_fellow_copies(access->detector, step, word->threads[place], word->times[place],
                         operation_in(access, place))))
    return false;
  Reach path = path_from(access, place);
  if (path != PATH_FOUND)
    report_race(access->detector, step, word->threads[place], word->times[place],
                word->operations[place], path);
  else if (step->operation->is_async_proxy)
    check_proxies(access->detector, step, word->threads[place], word->times[place],
                  word->operations[place]);
  return path == PATH_FOUND;
}

// A set of places, as the lowest bit of each one's byte.
typedef uint32_t Places;

#define EACH_PLACE(place, set)                                                                     \
  for (Places rest = (set), place;                                                                 \
       rest && (place = (unsigned)__builtin_ctz(rest) / CHAR_BIT, true); rest &= rest - 1)

// Those that have any of these bits.
static Places places_with(const Word *word, unsigned marks) {
  const uint32_t ones = 0x01010101, low = 0x7f7f7f7f;
  uint32_t found = word->marks & marks * ones;
  return (((found & low) + low) | found) >> (CHAR_BIT - 1) & ones;
}

static unsigned bytes_in(const Word *word, unsigned place) {
  return word->marks >> place * CHAR_BIT & MARK_BYTES;
}

static void set_marks(Word *word, unsigned place, unsigned marks) {
  word->marks = (word->marks & ~(0xffU << place * CHAR_BIT)) | marks << place * CHAR_BIT;
}

static unsigned oldest_of(const Word *word, Places places) {
  uint64_t least = UINT64_MAX;
  for (unsigned place = 0; place < ACCESSES_IN_WORD; place++) {
    uint64_t is_left_out = ~places >> place * CHAR_BIT & 1;
    uint64_t age = (is_left_out << 32 | word->times[place]) * ACCESSES_IN_WORD + place;
    least = age < least ? age : least;
  }
  return least % ACCESSES_IN_WORD;
}

// A place that holds the same access again, or is free; or else the oldest, and a read if any.
static unsigned place_for(const Access *access) {
  const Word *word = access->word;
  const Places all = 0x01010101, used = places_with(word, MARK_BYTES);
  bool has_thread = false;
  for (unsigned place = 0; place < ACCESSES_IN_WORD; place++)
    has_thread |= word->threads[place] == access->step->agent;
  for (unsigned place = 0; has_thread && place < ACCESSES_IN_WORD; place++)
    if (word->threads[place] == access->step->agent &&
        word->operations[place] == access->step->event->operation &&
        bytes_in(word, place) == access->bytes)
      return place;
  if (used != all)
    return (unsigned)__builtin_ctz(all & ~used) / CHAR_BIT;
  Places reads = all & ~places_with(word, MARK_CHANGES);
  // A listener numbers each turn of a loop anew, and one thread's turns must not crowd out others.
  Places own = 0;
  for (unsigned place = 0; has_thread && access->detector->listener && place < ACCESSES_IN_WORD;
       place++)
    own |= (Places)(word->threads[place] == access->step->agent) << place * CHAR_BIT;
  return oldest_of(word, own & reads ? own & reads : reads ? reads : all);
}

static void remember(const Access *access, bool is_agreed) {
  Word *word = access->word;
  const Occurrence *step = access->step;
  unsigned place = place_for(access);
  word->threads[place] = step->agent;
  word->times[place] = access->detector->history.now;
  word->operations[place] = step->event->operation;
  word->values[place] = step->event->value;
  set_marks(word, place, access->bytes | access->marks | (is_agreed ? MARK_AGREED : 0));
}

// Those that need no order with this access, whichever threads made them.
static Places peers_of(const Access *access) {
  return places_with(access->word, access->marks & MARK_DEVICE_WIDE);
}

static void check_read(const Access *access) {
  const Word *word = access->word;
  Places agreed = access->step->operation->queue ? 0 : places_with(word, MARK_AGREED);
  EACH_PLACE (place, places_with(word, access->bytes) & places_with(word, MARK_CHANGES) & ~agreed &
                         ~peers_of(access))
    check_pair(access, place);
  remember(access, false);
}

static Places same_stores(const Access *access) {
  const Word *word = access->word;
  Places same = 0;
  EACH_PLACE (place, places_with(word, access->marks & MARK_STORES))
    if (word->values[place] == access->step->event->value && bytes_in(word, place) == access->bytes)
      same |= 1U << place * CHAR_BIT;
  return same;
}

static bool is_latest_among(const Word *word, Places some, Places all) {
  Time latest = 0;
  bool is_among = false;
  EACH_PLACE (place, all) {
    if (word->times[place] < latest)
      continue;
    latest = word->times[place];
    is_among = some >> place * CHAR_BIT & 1;
  }
  return is_among;
}

// Flagged data that stays the same does so by the luck of the input.
static bool only_repeats_itself(const Access *access, Places same) {
  EACH_PLACE (place, same)
    if (access->word->threads[place] != access->step->thread_id)
      return false;
  return access->step->operation->roles & ROLE_DATA &&
         !(same & places_with(access->word, MARK_AGREED));
}

static Places asynchronous_among(const Access *access, Places places) {
  Places found = 0;
  EACH_PLACE (place, places)
    found |= (Places)(operation_in(access, place)->queue != PTX_NO_QUEUE) << place * CHAR_BIT;
  return found;
}

// It is accepted practice for several threads to store one value. Each may then read it back. But
// a stage that gets the value it had does so by the luck of the input.
static void check_write(const Access *access) {
  Word *word = access->word;
  Places overlapping = places_with(word, access->bytes), same = same_stores(access);
  Places writes = overlapping & places_with(word, MARK_CHANGES);
  bool is_agreed =
      same && is_latest_among(word, same, writes) && !only_repeats_itself(access, same);
  EACH_PLACE (place, same & ~places_with(word, MARK_AGREED))
    if (path_from(access, place) != PATH_FOUND)
      word->marks |= (uint32_t)MARK_AGREED << place * CHAR_BIT;
  Places rivals = is_agreed ? writes | asynchronous_among(access, overlapping) : overlapping;
  EACH_PLACE (place, rivals & ~same & ~peers_of(access))
    if (check_pair(access, place) && !is_strong(access->step->operation) && !is_agreed &&
        !(bytes_in(word, place) & ~access->bytes) &&
        !operation_in(access, place)->outlasts_overwriting)
      set_marks(word, place, 0);
  remember(access, is_agreed);
}

static unsigned marks_of(const Operation *operation) {
  bool is_device_wide = is_strong(operation) && level_of(operation) == LEVEL_DEVICE &&
                        !(operation->roles & ROLE_DATA);
  return (operation->action != ACTION_READ ? MARK_CHANGES : 0U) |
         (operation->action == ACTION_WRITE && !operation->queue ? MARK_STORES : 0U) |
         (is_device_wide ? MARK_DEVICE_WIDE : 0U);
}

static Peeks *peeks_of(const Detector *detector, const Occurrence *step) {
  return &detector->peeks[step->thread_id % PEEKING_THREADS];
}

void note_atomic_result(Detector *detector, const Occurrence *step) {
  Peeks *peeks = peeks_of(detector, step);
  if (peeks->thread == step->thread_id)
    peeks->before_atomic = UINT8_MAX;
}

static void note_peeks(Detector *detector, const Occurrence *step) {
  Peeks *peeks = peeks_of(detector, step);
  Action action = step->operation->action;
  uint32_t word = (uint32_t)(step->address / WORD_SIZE), operation = step->event->operation + 1;
  unsigned checked = peeks->thread != step->thread_id ? 0
                     : action == ACTION_UPDATE        ? UINT8_MAX
                     : action == ACTION_READ          ? peeks->before_atomic
                                                      : 0;
  for (unsigned i = 0; checked && i < PEEKS; i++)
    if (peeks->reads[i].word == word && checked >> i & 1 && peeks->reads[i].operation &&
        peeks->reads[i].operation != operation)
      detector->is_peek.items[peeks->reads[i].operation - 1] = true;
  if (action != ACTION_READ || step->operation->roles & ROLE_DATA)
    return;
  if (peeks->thread != step->thread_id)
    *peeks = (Peeks){.thread = step->thread_id};
  unsigned next = peeks->count++ % PEEKS;
  peeks->reads[next].word = word;
  peeks->reads[next].operation = operation;
  peeks->before_atomic &= (uint8_t)~(1U << next);
}

Word *word_at(Detector *detector, uint64_t address) {
  uint32_t *slot = table_slot(&detector->line_by_address, address / LINE_SIZE, 0);
  if (!*slot)
    memset(&detector->lines.items[ *slot = ++detector->lines.last], 0, sizeof(Line));
  return &detector->lines.items[*slot].words[address % LINE_SIZE / WORD_SIZE];
}

// A misaligned access would have trapped on a GPU. It ends with its line.
unsigned count_words(uint64_t address, unsigned size) {
  unsigned first = address % LINE_SIZE, end = first + size + !size;
  return ((end < LINE_SIZE ? end : LINE_SIZE) + WORD_SIZE - 1) / WORD_SIZE - first / WORD_SIZE;
}

void check_access(Detector *detector, const Occurrence *step, Word *first) {
  uint64_t used = ((UINT64_C(1) << step->size) - 1) & ~(uint64_t)step->operation->unused_bytes;
  uint64_t bytes = used << step->address % WORD_SIZE;
  Access access = {detector, step, first, 0, marks_of(step->operation)};
  if (!step->operation->queue)
    note_peeks(detector, step);
  for (; access.word < first + step->word_count; access.word++, bytes >>= WORD_SIZE) {
    access.bytes = bytes & MARK_BYTES;
    if (access.marks & MARK_CHANGES)
      check_write(&access);
    else if (access.bytes)
      check_read(&access);
  }
}
