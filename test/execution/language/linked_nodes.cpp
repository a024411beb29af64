// Each sample walks down one decision tree whose nodes are linked by pointers.
// Nothing writes the tree.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

struct Node {
  int feature;
  float value;
  const Node *below, *above;
};

static const Node *grow(int depth) {
  Node *node =
      new Node{int(random_u32() % 4), float(random_unit()), nullptr, nullptr};
  if (depth)
    node->below = grow(depth - 1), node->above = grow(depth - 1);
  return node;
}

int main() {
  const int n = opaque(20000);
  const Node *root = grow(opaque(7));
  float *sample = random_f32(4 * n), *score = random_f32(n);
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    const Node *at = root;
    while (at->below)
      at = sample[4 * i + at->feature] < at->value ? at->below : at->above;
    score[i] = at->value;
  }
  exit_gpu();
  check_f32("score", score, n);
}
