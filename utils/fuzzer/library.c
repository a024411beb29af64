/* Data, digests and modes for the generated programs, after library.h. */
#include <errno.h>
#include <fenv.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <xmmintrin.h>

static void bump(uint32_t *p) { *p = *p * 3 + 1; }
void (*volatile unknown)(uint32_t *) = bump;

uint32_t *watched;
FILE *stream;

uint32_t touch(void) { return bump(watched), *watched; }
uint32_t own_function(void) { return touch(); }

static ssize_t on_write(void *cookie, const char *text, size_t bytes) {
  return (void)cookie, (void)text, touch(), bytes;
}

/* As older container profiles do. */
static void forbid_reading_by_system_call(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {4, rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
    abort();
}

void start(void) {
  cookie_io_functions_t functions = {NULL, on_write, NULL, NULL};
  stream = fopencookie(NULL, "w", functions);
  setvbuf(stream, NULL, _IONBF, 0);
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (getenv("FUZZ_CONTAINER")) {
    forbid_reading_by_system_call();
    mallopt(M_MMAP_THRESHOLD, 0); /* As for large arrays, outside the heap. */
  }
  set_mode(NEAREST); /* -ffast-math starts with denormals flushed. */
}

void set_mode(enum mode mode) {
  const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const unsigned results = 0x8000, operands = 0x40;
  fesetenv(FE_DFL_ENV);
  if (mode == TRAPS)
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  else if (mode >= FLUSH_RESULTS)
    _mm_setcsr(_mm_getcsr() | results | (mode == FLUSH_ALL ? operands : 0));
  else
    fesetround(roundings[mode]);
}

static uint64_t state;

static uint32_t draw(uint32_t limit) {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return (uint32_t)(state >> 32) % limit;
}

static void digest(const char *name, const void *data, size_t bytes) {
  uint64_t hash = 0;
  for (size_t i = 0; i < bytes; ++i)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211ull + 1;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}

enum { PAGE = 4096 };

void open_shape(struct shape *s, uint32_t seed) {
  state = seed;
  int count = s->count;
  s->order = (int *)calloc(3 * count + 1, sizeof(int));
  s->picks = s->order + count, s->starts = s->picks + count;
  s->x = (double *)calloc(3 * count, sizeof(double));
  s->y = s->x + count, s->z = s->y + count;
  s->xf = (float *)calloc(3 * count, sizeof(float));
  s->yf = s->xf + count, s->zf = s->yf + count;
  for (int i = 0; i < count; ++i) {
    int other = draw(i + 1), is_tiny = draw(8) == 0;
    s->order[i] = s->order[other], s->order[other] = i;
    s->picks[i] = draw(count);
    s->starts[i + 1] = s->starts[i] + draw(4);
    double x = (draw(9999) + 1) / 7001.0, y = (draw(9999) + 1) / 9001.0;
    s->x[i] = is_tiny ? x * 0x1p-1022 : x, s->y[i] = y, s->z[i] = -x * y;
    s->xf[i] = is_tiny ? x * 0x1p-126 : x, s->yf[i] = y, s->zf[i] = -x * y;
  }
  s->closed = (uint32_t *)aligned_alloc(PAGE, PAGE);
  mprotect(s->closed, PAGE, PROT_NONE);
}

void close_shape(struct shape *s) {
  digest("z", s->z, s->count * sizeof *s->z);
  digest("zf", s->zf, s->count * sizeof *s->zf);
  mprotect(s->closed, PAGE, PROT_READ | PROT_WRITE);
  free(s->order), free(s->x), free(s->xf), free(s->closed);
}

static const size_t widths[] = {1, 2, 4, 8, 4, 8, sizeof(struct cell)};

void *open_pool(enum kind kind, int length, uint32_t limit, int skew) {
  size_t width = widths[kind];
  char *pool = (char *)calloc(length * width + skew, 1) + skew;
  for (char *at = pool; at != pool + length * width; at += width) {
    uint64_t whole = draw(limit);
    if (kind == CELL) {
      struct cell *cell = (struct cell *)at;
      cell->key = whole, cell->tag = draw(limit), cell->weight = draw(limit);
    } else if (kind == F64) {
      *(double *)at = whole;
    } else if (kind == F32) {
      *(float *)at = whole;
    } else {
      memcpy(at, &whole, width);
    }
  }
  return pool;
}

void close_pool(enum kind kind, void *pool, int length, int skew) {
  const char *names[] = {"u8", "u16", "u32", "u64", "f32", "f64", "cell"};
  /* The sign of a zero is open under fast math, and when rounding downward. */
  for (int i = 0; i < length; ++i) {
    if (kind == F32)
      ((float *)pool)[i] += 0.0f;
    if (kind == F64)
      ((double *)pool)[i] += 0.0;
    if (kind == CELL)
      ((struct cell *)pool)[i].weight += 0.0;
  }
  digest(names[kind], pool, length * widths[kind]);
  free((char *)pool - skew);
}
