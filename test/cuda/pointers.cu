// Pointers and values of every kind: stored, offset, into any memory, and as
// parameters.
// RUN: %nvcc -O2 %s -o %t -mllvm -offload-save-temps=%t.images
// RUN: %run-everywhere
// RUN: %validate %t.images
#include "expect.h"
#include <algorithm>
#include <array>
#include <complex>

struct Node {
  Node *next;
  int value;
};

__device__ int table[4] = {10, 20, 30, 40};
__device__ int *third = &table[2];
__constant__ struct {
  char tag;
  const char *name;
  double weight;
} labels[2] = {{'a', "first", 0.5}, {'b', "second", 1.5}};
static __device__ float zeros[1 << 16];
template <class T> __device__ T counter;

struct Span {
  int *first, *last;
};

__device__ __noinline__ Span either(bool left, Span a, Span b) {
  if (left)
    return a;
  return {b.first + 1, b.last};
}

__global__ void pointers(int *failed, Node *nodes, int *global, int one) {
  int t = threadIdx.x;
  nodes[t] = {t ? &nodes[t - 1] : nullptr, t};
  __shared__ int tile[64];
  __shared__ int *rows[2];
  if (t < 2)
    rows[t] = t ? tile : global;
  __syncthreads();
  int sum = 0;
  for (Node *at = &nodes[t]; at; at = at->next)
    sum += at->value;
  CHECK(sum == t * (t + 1) / 2);

  // One store that reaches global, shared or private memory.
  int own[4] = {}, other[4] = {};
  int *places[] = {global + t, tile + t, own + t % 4, other + one};
  *places[t % 4] = t + 1;
  CHECK((t % 4 == 0   ? global[t]
         : t % 4 == 1 ? tile[t]
         : t % 4 == 2 ? own[2]
                      : other[1]) == t + 1);
  __syncthreads();
  CHECK(rows[one][5] == 6 && rows[1 - one][8] == 9);
  Span picked = either(t & 1, {tile + 1, tile + 9}, {global + 3, global + 6});
  CHECK(*picked.first == (t & 1 ? 2 : 5));
  CHECK(picked.last - picked.first == (t & 1 ? 8 : 2));
  auto rounded = (int *)(((uintptr_t)(tile + 5) + 3 * one) & ~uintptr_t(3));
  CHECK(*rounded == 6);

  CHECK(*third == 30 && third[one] == 40 && zeros[t * 1000] == 0);
  CHECK(labels[one].name[2] == 'c' && labels[one].weight == 1.5);
  atomicAdd(&counter<unsigned>, 2u);
  const short steps[] = {3, 1, 4, 1, 5, 9, 2, 6};
  CHECK(steps[4 + one] == 9);
}

struct Odd {
  char bytes[3];
  unsigned low : 3, high : 17;
};
struct Large {
  double values[200];
};

template <class Function>
__global__ void values(int *failed, bool yes, signed char small, Odd odd,
                       float4 four, double3 three, Function captured, int n) {
  CHECK(yes && small == -3 && odd.bytes[n] == 7 && odd.low == 5 &&
        odd.high == 70000);
  CHECK(four.w == 4 && three.z == 7 && captured(n) == 44);
  char text[100], copy[100];
  memset(text, 'x', 50 * n);
  memcpy(copy + 1, text, 40 * n);
  CHECK(copy[1] == 'x' && copy[40 * n] == 'x');
  std::array<int, 3> three_ints = {n, 1, 3};
  CHECK(std::max(three_ints[0], three_ints[n]) == 3 && min(n, 1u) == 1);
  std::complex<float> z(n, 1);
  CHECK((z * z).real() == 3);
  switch (n) {
  case 1:
    CHECK(false);
  case 2:
    odd.high += n;
  }
  CHECK(odd.high == 70002 && odd.low == 5);
}

extern "C" __global__ void __launch_bounds__(64, 2)
    größe(int *failed, Large large, int4 *out) {
  CHECK(large.values[threadIdx.x * 3] == threadIdx.x * 3);
  out[threadIdx.x] = make_int4(threadIdx.x, blockDim.x, gridDim.x, warpSize);
}

int main() {
  static_assert(alignof(float4) == 16 && alignof(short2) == 4 &&
                sizeof(int3) == 12);
  OnDevice<int> failed(1), global(80);
  OnDevice<Node> nodes(64);
  pointers<<<1, 64>>>(failed, nodes, global + 16, 1);
  expect_no_failure(failed);
  EXPECT(nodes.fetch()[9].next == nodes + 8 && global.fetch()[16 + 4] == 5);
  unsigned count;
  OK(cudaMemcpyFromSymbol(&count, counter<unsigned>, sizeof count));
  EXPECT(count == 128);

  int base = 42;
  values<<<2, 2>>>(
      failed, true, -3, {{5, 6, 7}, 5, 70000}, {1, 2, 3, 4}, {5, 6, 7},
      [=] __device__(int n) { return base + n; }, 2);
  Large large;
  for (int i = 0; i < 200; ++i)
    large.values[i] = i;
  OnDevice<int4> out(64);
  größe<<<1, 64>>>(failed, large, out);
  expect_no_failure(failed);
  int4 last = out.fetch()[63];
  EXPECT(last.x == 63 && last.y == 64 && last.z == 1 && last.w == 32);
  größe<<<1, 128>>>(failed, large, out);
  EXPECT(cudaGetLastError() != cudaSuccess);
}
