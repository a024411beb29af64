/* What generated programs call. Valid as C and as C++. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdint.h>
#include <stdio.h>

struct cell {
  uint32_t key;
  uint16_t tag;
  double weight;
};

/* The sizes of one call, and the data that open_shape makes for them. */
struct shape {
  int len, n, m, k, ld, gap, steps, ticks, many;
  int count; /* The length of each array below. */
  /* Values in [0, count), or in [0, 3 * count] for the row starts. */
  int *order, *picks, *starts;
  /* Inputs whose products round, or are denormal, and room for results. */
  double *x, *y, *z;
  float *xf, *yf, *zf;
  uint32_t *closed; /* A protected page of the heap. */
};

enum kind { U8, U16, U32, U64, F32, F64, CELL };

enum mode {
  NEAREST,
  UPWARD,
  DOWNWARD,
  TOWARD_ZERO,
  FLUSH_RESULTS,
  FLUSH_ALL,
  TRAPS
};

#ifdef __cplusplus
extern "C" {
#endif

/* With FUZZ_CONTAINER set, it also forbids process_vm_readv. */
void start(void);
void set_mode(enum mode mode);

/* The two close functions print digests. */
void open_shape(struct shape *shape, uint32_t seed);
void close_shape(struct shape *shape);
/* Values under the limit, starting `skew` bytes after an aligned address. */
void *open_pool(enum kind kind, int length, uint32_t limit, int skew);
void close_pool(enum kind kind, void *pool, int length, int skew);

/* A call whose effects the compiler cannot know. */
extern void (*volatile unknown)(uint32_t *);

/* Changes the watched word. A write to the stream does so too. */
extern uint32_t *watched;
extern FILE *stream;
uint32_t touch(void);
/* The same, under a name that libc has and ISO C does not reserve. */
uint32_t own_function(void) __asm__("lrand48");

#ifdef __cplusplus
}
#endif
