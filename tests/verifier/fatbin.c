// Fat binaries built here from a seed. rewriting.py checks the layout against nvcc's own.
#include "verifier/build/fatbin.h"
#include "tests/ptx/testing.h"

#include <lz4.h>
#include <zstd.h>

enum { SEEDS = 2000, ROOM = 4096, KIND_OTHER = 8, CAPABILITY = 90 };

typedef struct {
  char *bytes;
  size_t size;
  const char *expected; // The PTX that a GPU of CAPABILITY should get.
} Image;

static void add_entry(Image *image, FatbinEntry entry, const char *text) {
  char *payload = image->bytes + image->size + entry.header_size;
  size_t size = entry.expanded_size = strlen(text) + 1;
  if (entry.flags == FATBIN_FLAG_ZSTD)
    size = ZSTD_compress(payload, ROOM / 8, text, size, 1);
  else if (entry.flags == FATBIN_FLAG_LZ4)
    size = (size_t)LZ4_compress_default(text, payload, (int)size, ROOM / 8);
  else
    memcpy(payload, text, size);
  entry.compressed_size = (uint32_t)size;
  entry.payload_size = (size + 7) / 8 * 8;
  memcpy(image->bytes + image->size, &entry, sizeof entry);
  image->size += entry.header_size + entry.payload_size;
}

static Image random_image(uint64_t *seed) {
  static const uint64_t compressions[] = {0, FATBIN_FLAG_LZ4, FATBIN_FLAG_ZSTD};
  Image image = {arena_alloc(&arena, ROOM), sizeof(FatbinHeader), NULL};
  unsigned best = 0;
  for (size_t left = random_below(seed, 6); left; left--) {
    FatbinEntry entry = {.kind = random_below(seed, 3) ? FATBIN_KIND_PTX : KIND_OTHER};
    entry.header_size = (uint32_t)(sizeof entry + 8 * random_below(seed, 4));
    entry.architecture = (uint32_t)(50 + 10 * random_below(seed, 8));
    entry.flags = compressions[random_below(seed, COUNT_OF(compressions))];
    const char *text = arena_printf(&arena, "entry %zu%*s", left, (int)random_below(seed, 200), "");
    add_entry(&image, entry, text);
    if (entry.kind == FATBIN_KIND_PTX && entry.architecture <= CAPABILITY &&
        entry.architecture >= best) {
      best = entry.architecture;
      image.expected = text;
    }
  }
  FatbinHeader header = {FATBIN_MAGIC, 1, sizeof header, image.size - sizeof header};
  memcpy(image.bytes, &header, sizeof header);
  return image;
}

TEST(the_newest_ptx_that_the_gpu_runs_is_taken) {
  for (uint64_t first = 0; first < SEEDS; first++) {
    uint64_t seed = first;
    Image image = random_image(&seed);
    const char *ptx = NULL;
    assert_int_equal(fatbin_size(image.bytes), image.size);
    assert_null(extract_ptx(&arena, image.bytes, image.size, CAPABILITY, &ptx));
    assert_string_equal(ptx ? ptx : "none", image.expected ? image.expected : "none");
    arena_free(&arena);
  }
}

typedef struct {
  uint16_t kind;
  uint32_t architecture;
  uint64_t flags;
  const char *text;
} Part;

static const char *chosen(unsigned capability, const Part *parts) {
  Image image = {arena_alloc(&arena, ROOM), sizeof(FatbinHeader), NULL};
  for (; parts->text; parts++)
    add_entry(&image,
              (FatbinEntry){parts->kind, .header_size = sizeof(FatbinEntry),
                            .architecture = parts->architecture, .flags = parts->flags},
              parts->text);
  FatbinHeader header = {FATBIN_MAGIC, 1, sizeof header, image.size - sizeof header};
  memcpy(image.bytes, &header, sizeof header);
  const char *ptx = NULL;
  assert_null(extract_ptx(&arena, image.bytes, image.size, capability, &ptx));
  return ptx ? ptx : "none";
}

TEST(ptx_for_one_gpu_or_family_runs_only_there) {
  const Part parts[] = {{FATBIN_KIND_PTX, 90, FATBIN_FLAG_SPECIFIC, "90a"},
                        {FATBIN_KIND_PTX, 90, 0, "90"},
                        {FATBIN_KIND_PTX, 100, FATBIN_FLAG_FAMILY, "100f"},
                        {0}};
  assert_string_equal(chosen(90, parts), "90a");
  assert_string_equal(chosen(103, parts), "100f");
  assert_string_equal(chosen(120, parts), "90");
}

TEST(machine_code_says_which_ptx_is_the_code_that_runs) {
  const Part parts[] = {{FATBIN_KIND_PTX, 80, 0, "80"},
                        {FATBIN_KIND_PTX, 86, 0, "86"},
                        {FATBIN_KIND_CUBIN, 80, 0, "cubin"},
                        {FATBIN_KIND_CUBIN, 90, 0, "cubin"},
                        {0}};
  assert_string_equal(chosen(89, parts), "80");
  assert_string_equal(chosen(90, parts), "none");
  assert_string_equal(chosen(100, parts), "86");
}

TEST(a_truncated_image_is_an_error) {
  for (uint64_t first = 0; first < SEEDS; first++) {
    uint64_t seed = first;
    Image image = random_image(&seed);
    size_t size = sizeof(uint32_t) + random_below(&seed, image.size - sizeof(uint32_t));
    const char *ptx = NULL;
    assert_holds(extract_ptx(&arena, image.bytes, size, CAPABILITY, &ptx), "cut short");
    arena_free(&arena);
  }
}

TEST(a_damaged_image_never_gives_both_an_error_and_text) {
  size_t errors = 0;
  for (uint64_t first = 0; first < SEEDS * UINT64_C(10); first++) {
    uint64_t seed = first;
    Image image = random_image(&seed);
    const char *ptx = NULL, *damaged = mutated(&seed, image.bytes, &image.size);
    const char *error = extract_ptx(&arena, damaged, image.size, CAPABILITY, &ptx);
    assert_false(error && ptx);
    errors += error != NULL;
    arena_free(&arena);
  }
  assert_true(errors > SEEDS);
}

TEST(text_is_its_own_ptx_and_a_cubin_has_none) {
  const char *ptx = NULL;
  assert_null(extract_ptx(&arena, ".version 8.0", 12, CAPABILITY, &ptx));
  assert_string_equal(ptx, ".version 8.0");
  assert_null(extract_ptx(&arena, "\177ELF\2", 5, CAPABILITY, &ptx));
  assert_null(ptx);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LISTED(the_newest_ptx_that_the_gpu_runs_is_taken),
      LISTED(ptx_for_one_gpu_or_family_runs_only_there),
      LISTED(machine_code_says_which_ptx_is_the_code_that_runs),
      LISTED(a_truncated_image_is_an_error),
      LISTED(a_damaged_image_never_gives_both_an_error_and_text),
      LISTED(text_is_its_own_ptx_and_a_cubin_has_none),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
