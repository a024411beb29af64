// Cooperative groups, compiled for a GPU that has instructions for reductions.
// RUN: %nvcc -O2 -arch=sm_80 %s -o %t
// RUN: %run-locally
#include "expect.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__device__ int sum_through(cg::thread_group group, int *scratch, int value) {
  int rank = group.thread_rank();
  for (int step = group.size() / 2; step; step /= 2) {
    scratch[rank] = value;
    group.sync();
    value += rank < step ? scratch[rank + step] : 0;
    group.sync();
  }
  return value;
}

__global__ void groups(int *failed) {
  __shared__ int scratch[128];
  cg::thread_block block = cg::this_thread_block();
  int rank = block.thread_rank();
  CHECK(block.size() == 128 && block.thread_index().y == rank / 16);
  CHECK(cg::this_grid().thread_rank() == block.group_index().x * 128 + rank);
  int total = sum_through(block, scratch, rank);
  CHECK(rank || total == 127 * 64);
  total =
      sum_through(cg::tiled_partition(block, 16), scratch + rank / 16 * 16, 1);
  CHECK(rank % 16 || total == 16);

  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  CHECK(warp.meta_group_rank() == rank / 32 && eight.meta_group_size() == 4);
  CHECK(eight.shfl(make_float2(1, rank), 7).y == (rank | 7));
  CHECK(eight.ballot(rank % 8 < 3) == 7);
  CHECK(cg::reduce(eight, rank, cg::greater<int>()) == (rank | 7));
  CHECK(cg::exclusive_scan(eight, 2) == rank % 8 * 2);
  CHECK(__reduce_add_sync(~0u, 3) == 96);

  cg::coalesced_group odd = cg::binary_partition(warp, rank % 2);
  CHECK(odd.size() == 16 && odd.thread_rank() == rank % 32 / 2);
  CHECK(odd.shfl(rank, 1) == rank / 32 * 32 + 2 + rank % 2);

  auto half = cg::tiled_partition<64>(block);
  if (half.meta_group_rank() == 1)
    CHECK(cg::reduce(half, rank, cg::plus<int>()) == 127 * 64 - 63 * 32);
}

int main() {
  OnDevice<int> failed(1);
  groups<<<2, dim3(16, 8)>>>(failed);
  expect_no_failure(failed);
}
