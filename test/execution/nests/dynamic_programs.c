// Shortest paths, a knapsack, and a table filled by the length of its intervals.
//
// RUN: %differential %s --parallel --levels 2

#include "check.h"
#include <offload.h>

static int max(int a, int b) { return a > b ? a : b; }

static void shortest_paths(int n, int d[n][n]) {
  enter_gpu();
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        d[i][j] = d[i][j] < d[i][k] + d[k][j] ? d[i][j] : d[i][k] + d[k][j];
  exit_gpu();
}

static void knapsack(int items, int room, const int *weight,
                     int best[items][room]) {
  enter_gpu();
  for (int i = 1; i < items; ++i)
    for (int w = 0; w < room; ++w)
      best[i][w] = weight[i] > w
                       ? best[i - 1][w]
                       : max(best[i - 1][w], best[i - 1][w - weight[i]] + i);
  exit_gpu();
}

static void intervals(int n, int score[n][n]) {
  enter_gpu();
  for (int i = n - 1; i >= 0; --i)
    for (int j = i + 1; j < n; ++j)
      for (int k = i; k < j; ++k)
        score[i][j] = max(score[i][j], score[i][k] + score[k + 1][j]);
  exit_gpu();
}

int main(void) {
  int n = opaque(45);
  void *d = random_ints(n * n, 1000), *best = random_ints(n * 300, 9);
  void *score = random_ints(n * n, 100);
  shortest_paths(n, d);
  knapsack(n, 300, random_ints(n, 50), best);
  intervals(n, score);
  check_bytes("d", d, n * n * sizeof(int));
  check_bytes("best", best, n * 300 * sizeof(int));
  check_bytes("score", score, n * n * sizeof(int));
}
