// The region writes the even bytes of an array while another thread keeps
// counting in the odd ones.
//
// RUN: %differential %s --parallel --flags='-pthread'

#include "check.h"
#include <offload.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { PAIRS = 20000 };
static unsigned char bytes[2 * PAIRS];
static atomic_int started, stop;
static int lost;

static void *count(void *unused) {
  volatile unsigned char *mine = bytes + 1;
  for (unsigned char round = 0; !stop; ++round, started = 1, sched_yield())
    for (int i = 0; i < PAIRS; ++i)
      lost |= mine[2 * i] != round, mine[2 * i] = round + 1;
  return unused;
}

int main(void) {
  int n = opaque(PAIRS);
  pthread_t thread;
  if (pthread_create(&thread, NULL, count, NULL))
    return 2;
  while (!started)
    sched_yield();
  for (int pass = 0; pass < 100; ++pass) {
    enter_gpu();
    for (int i = 0; i < n; ++i)
      bytes[2 * i] += i + pass;
    exit_gpu();
  }
  stop = 1;
  pthread_join(thread, NULL);
  for (int i = 0; i < n; ++i)
    bytes[2 * i + 1] = 0;
  printf("lost updates: %d\n", lost);
  check_bytes("bytes", bytes, sizeof bytes);
}
