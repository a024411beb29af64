// Warps are 32 threads wide on every device, and need no other warp to join in.
// RUN: %nvcc -O2 %s -o %t -mllvm -offload-save-temps=%t.images
// RUN: %run-everywhere
// RUN: %validate %t.images
//
// The simulator warns of threads that leave before a barrier, as GPUs allow.
// RUN: %if opencl %{ %on-opencl %t leave %}
#include "expect.h"

constexpr unsigned all = ~0u;

// The block is 8 x 5 x 2, so its last warp is half full.
__global__ void shuffles(int *failed) {
  int rank = (threadIdx.z * 5 + threadIdx.y) * 8 + threadIdx.x,
      lane = rank % 32;
  if (rank >= 64) {
    CHECK(__ballot_sync(0xffff, lane % 2) == 0xaaaa);
    CHECK(__shfl_down_sync(0xffff, rank, 12) == (lane < 4 ? rank + 12 : 0));
    return;
  }
  CHECK(__shfl_sync(all, rank, 3, 8) == rank / 8 * 8 + 3);
  CHECK(__shfl_up_sync(all, rank, 2, 16) == (lane % 16 < 2 ? rank : rank - 2));
  CHECK(__shfl_down_sync(all, rank + 0.5, 5) ==
        (lane < 27 ? rank + 5.5 : rank + 0.5));
  // Two halves of a warp shuffle at once, in loops of different lengths.
  int value = rank;
  for (int step = lane < 16 ? 8 : 2; step; step /= 2)
    value += __shfl_xor_sync(lane < 16 ? 0xffff : 0xffff0000, value, step);
  CHECK(value == (lane < 16 ? rank / 32 * 512 + 120 : rank / 4 * 16 + 6));
  if (rank < 32) {
    CHECK(__any_sync(all, lane == 7) && !__all_sync(all, lane != 7));
    CHECK(__match_any_sync(all, lane / 4) == 15u << lane / 4 * 4);
    CHECK(__reduce_max_sync(all, lane - 40) == -9);
  }
}

// Threads leave before a barrier, and the others count each other at one.
__global__ void barriers(int *failed, int stay) {
  __shared__ int ring[100];
  int t = threadIdx.x;
  if (t >= stay)
    return;
  ring[t] = t;
  for (int turn = 0; turn < 3; ++turn) {
    __syncthreads();
    int next = ring[(t + 1) % stay];
    __syncthreads();
    ring[t] = next;
  }
  CHECK(ring[t] == (t + 3) % stay);
  CHECK(__syncthreads_count(t % 4 == 0) == stay / 4);
  CHECK(__syncthreads_or(t == 9) && !__syncthreads_and(t != 9));
}

// As before CUDA 9: a warp moves in step, with no word about it.
__global__ void in_step(int *failed) {
  __shared__ volatile int sums[96], scan[32];
  int t = threadIdx.x;
  sums[t] = t;
  __syncthreads();
  if (t < 32) {
    sums[t] += sums[t + 32];
    for (int step = 16; step; step /= 2)
      if (t < step)
        sums[t] += sums[t + step];
    scan[t] = 1;
    for (int step = 1; step < 32; step *= 2)
      scan[t] += t >= step ? scan[t - step] : 0;
    CHECK(sums[0] == 63 * 32 && scan[t] == t + 1);
    if (t % 2)
      CHECK(__activemask() == 0xaaaaaaaa && __shfl(t, 5) == 5);
  }
}

struct Totals {
  float real;
  double precise;
  int least, swapped, tickets;
  unsigned up, down, bits, top;
  unsigned long long most;
};

__global__ void atomics(Totals *totals) {
  __shared__ float partial;
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0)
    partial = 0;
  __syncthreads();
  atomicAdd(&partial, 0.5f);
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(&totals->tickets, atomicAdd(&totals->real, partial) / 32);
  __threadfence();
  atomicAdd(&totals->precise, t);
  atomicMin(&totals->least, 5 - t);
  atomicMax(&totals->most, (unsigned long long)t << 33);
  atomicMax(&totals->top, unsigned(t) << 24);
  atomicInc(&totals->up, 9);
  atomicDec(&totals->down, 9);
  atomicOr(&totals->bits, 1u << t % 5);
  for (int seen = 0, old;
       (old = atomicCAS(&totals->swapped, seen, seen + 2)) != seen;)
    seen = old;
}

int main(int count, char **) {
  OnDevice<int> failed(1);
  shuffles<<<2, dim3(8, 5, 2)>>>(failed);
  int threads = count > 1 ? 100 : 64;
  barriers<<<2, threads>>>(failed, 64);
  in_step<<<1, 96>>>(failed);
  expect_no_failure(failed);
  OnDevice<Totals> totals(1);
  atomics<<<4, 64>>>(totals);
  Totals got = totals.fetch()[0];
  EXPECT(got.real == 128 && got.tickets == 0 + 1 + 2 + 3 &&
         got.precise == 255 * 128);
  EXPECT(got.least == -250 && got.most == 255ull << 33 && got.swapped == 512);
  EXPECT(got.up == 6 && got.down == 4 && got.bits == 31 &&
         got.top == 255u << 24);
}
