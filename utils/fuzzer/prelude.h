/* What every generated program starts with. Valid as C and as C++. */
#include <math.h>
#include <offload.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct cell {
  uint32_t key;
  uint16_t tag;
  double weight;
};

struct shape {
  int len, n, m, k, ld, gap, steps;
};

static inline uint32_t mix(uint32_t x, uint32_t y) {
  x = (x ^ y >> 3) * 2654435761u;
  return x ^ x >> 15;
}

static inline int clamp(int value, int last) {
  return value < 0 ? 0 : value > last ? last : value;
}

static inline uint32_t halvings(uint32_t x) {
  uint32_t count = 0;
  for (x = x % 97 + 1; x != 1 && count < 20; ++count)
    x = x % 2 ? 3 * x + 1 : x / 2;
  return count;
}

/* A call whose effects the compiler cannot know. */
static void bump(uint32_t *p) { *p = *p * 3 + 1; }
static void (*volatile unknown)(uint32_t *) = bump;

static uint64_t state;

static inline uint32_t draw(uint32_t limit) {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return (uint32_t)(state >> 32) % limit;
}

static inline void digest(const char *name, const void *data, size_t bytes) {
  uint64_t hash = 0;
  for (size_t i = 0; i < bytes; ++i)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211ull + 1;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}

/* Each holds values in [0, count), or in [0, 3 * count] for the row starts. */
static inline int *repeats(int count) {
  int *p = (int *)malloc(count * sizeof *p);
  for (int i = 0; i < count; ++i)
    p[i] = draw(count);
  return p;
}

static inline int *shuffled(int count) {
  int *p = (int *)calloc(count, sizeof *p);
  for (int i = 0; i < count; ++i) {
    int other = draw(i + 1);
    p[i] = p[other];
    p[other] = i;
  }
  return p;
}

static inline int *row_starts(int count) {
  int *p = (int *)calloc(count + 1, sizeof *p);
  for (int i = 0; i < count; ++i)
    p[i + 1] = p[i] + draw(4);
  return p;
}
