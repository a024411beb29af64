/* What the loops of rewrites.py call. Valid as C and as C++. */
#include <ctype.h>

static uint32_t tripled(uint32_t x) { return 3 * x; }
static uint32_t folded(uint32_t x) { return x ^ x >> 9; }
static uint32_t counted(uint32_t x) { return unknown(&x), x; }
static uint32_t (*actions[])(uint32_t) = {tripled, folded, counted};

static uint32_t branching(uint32_t x, uint32_t depth) {
  uint32_t sum = x;
  for (uint32_t child = 0; depth && child <= x % 3; ++child)
    sum = sum * 5 + branching(mix(x, child), depth - 1);
  return sum;
}

static uint32_t pong(uint32_t x, uint32_t depth);
static uint32_t ping(uint32_t x, uint32_t depth) {
  return depth ? pong(x + 1, depth - 1) * 3 + x : x;
}
static uint32_t pong(uint32_t x, uint32_t depth) {
  uint32_t pair[2] = {x, depth};
  return depth ? ping(x * 7, depth - 1) ^ pair[x & 1] : 1;
}

static inline uint32_t drawn(unsigned seed) {
  unsigned short state[3] = {7, (unsigned short)seed, 9};
  uint32_t first = rand_r(&seed);
  return first + rand_r(&seed) + (uint32_t)nrand48(state);
}

static inline uint32_t high_product(uint32_t x, uint64_t y) {
  __uint128_t product = (__uint128_t)(x * 0x9e3779b97f4a7c15) * (y | 1);
  return (uint32_t)(product >> (40 + x % 70)) + (uint32_t)(product % (x | 1));
}

/* The conversion rounds, and nothing else does. */
static inline uint32_t halved(uint32_t x) {
  _Float16 rounded = (_Float16)(float)(x % 2048 * ROUNDED(29, 1));
  return (uint32_t)(float)rounded;
}

struct node {
  uint32_t value;
  const struct node *next[2];
};

static inline struct node *grow(uint32_t salt) {
  struct node *nodes = (struct node *)calloc(40, sizeof *nodes);
  for (uint32_t q = 0; q < 80; ++q) {
    uint32_t to = q / 2 + 1 + mix(q, salt) % 9;
    nodes[q / 2].value = to;
    nodes[q / 2].next[q % 2] = to < 40 ? nodes + to : NULL;
  }
  return nodes;
}

#ifdef __cplusplus
#include <algorithm>

struct action {
  virtual uint32_t run(uint32_t x) const { return tripled(x); }
};
struct folding : action {
  uint32_t run(uint32_t x) const override { return folded(x); }
};
static const action *objects[] = {new action, new folding};

static inline uint32_t through_object(uint32_t kind, uint32_t x) {
  return objects[kind]->run(x);
}
static inline void sort_words(uint32_t *words, int n) {
  std::sort(words, words + n);
}
static inline uint32_t least_and_most(uint32_t *words, int n) {
  auto found = std::minmax_element(words, words + n);
  return (found.first - words) * 7 + (found.second - words);
}
static inline uint32_t drop_repeats(uint32_t *words, int n, uint32_t *to) {
  return std::unique_copy(words, words + n, to) - to;
}
static inline uint32_t drop_odd(uint32_t *words, int n) {
  return std::remove_if(words, words + n, [](uint32_t x) { return x & 1; }) -
         words;
}
#else
static inline uint32_t through_object(uint32_t kind, uint32_t x) {
  return actions[kind](x);
}
static inline void sort_words(uint32_t *words, int n) {
  for (int i = 1; i < n; ++i)
    for (int j = i; j && words[j] < words[j - 1]; --j) {
      uint32_t held = words[j];
      words[j] = words[j - 1], words[j - 1] = held;
    }
}
static inline uint32_t least_and_most(uint32_t *words, int n) {
  int least = 0, most = 0;
  for (int i = 1; i < n; ++i) {
    if (words[i] < words[least])
      least = i;
    if (words[i] >= words[most])
      most = i;
  }
  return least * 7 + most;
}
static inline uint32_t drop_repeats(uint32_t *words, int n, uint32_t *to) {
  int last = 0;
  if (!n)
    return 0;
  to[0] = words[0];
  for (int i = 1; i < n; ++i)
    if (words[i] != to[last])
      to[++last] = words[i];
  return last + 1;
}
static inline uint32_t drop_odd(uint32_t *words, int n) {
  int kept = 0;
  for (int i = 0; i < n; ++i)
    if (!(words[i] & 1))
      words[kept++] = words[i];
  return kept;
}
#endif

static inline uint32_t median_of_five(uint32_t x) {
  uint32_t five[5];
  for (int q = 0; q < 5; ++q)
    five[q] = mix(x, 8 * q) % 10;
  sort_words(five, 5);
  return five[2];
}
