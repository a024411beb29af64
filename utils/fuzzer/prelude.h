/* What every generated program starts with, after library.h. */
#include <math.h>
#include <offload.h>
#include <stdlib.h>
#include <string.h>

/* Arithmetic that rounds, and what replaces it where a build may change it. */
#ifdef FUZZ_FAST_MATH
#define ROUNDED(rounds, exact) (exact)
#else
#define ROUNDED(rounds, exact) (rounds)
#endif
#if defined FUZZ_STRICT && !defined FUZZ_FAST_MATH
#define ORDERED(rounds, exact) (rounds)
#else
#define ORDERED(rounds, exact) (exact)
#endif

#ifdef __cplusplus
#include <iostream>
static struct toucher : std::streambuf {
  toucher() : usual(std::cout.rdbuf(this)) {}
  ~toucher() override { std::cout.rdbuf(usual); }
  int overflow(int letter) override { return touch(), letter; }
  std::streambuf *usual;
} toucher;
#define TELL() (std::cout << 7)
#else
#define TELL() fprintf(stream, "%d", 7)
#endif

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
