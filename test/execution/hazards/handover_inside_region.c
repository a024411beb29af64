// Inside a region, an atomic flag alone hands the arrays to another thread,
// which reads one and rewrites the other.
//
// RUN: %differential %s --launched --flags='-pthread'

#include "check.h"
#include <offload.h>
#include <pthread.h>
#include <stdatomic.h>

enum { N = 8000 };
static int input[N], output[N];
static atomic_int turn;

static void *partner(void *unused) {
  while (atomic_load_explicit(&turn, memory_order_acquire) != 1) {
  }
  for (int i = 0; i < N; ++i)
    input[i] = output[N - 1 - i] + 1;
  atomic_store_explicit(&turn, 2, memory_order_release);
  return unused;
}

int main(void) {
  int n = opaque(N);
  for (int i = 0; i < n; ++i)
    input[i] = random_u32() % 1000;
  pthread_t thread;
  if (pthread_create(&thread, NULL, partner, NULL))
    return 2;

  enter_gpu();
  for (int i = 0; i < n; ++i)
    output[i] = 3 * input[i] + i;
  atomic_store_explicit(&turn, 1, memory_order_release);
  while (atomic_load_explicit(&turn, memory_order_acquire) != 2) {
  }
  for (int i = 0; i < n; ++i)
    output[i] += input[i];
  exit_gpu();

  pthread_join(thread, NULL);
  check_bytes("input", input, sizeof input);
  check_bytes("output", output, sizeof output);
}
