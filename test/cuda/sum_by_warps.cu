// Shuffles, atomics, dynamic shared memory, a stream, pointers inside a struct, and a launch that must fail.
// RUN: %nvcc -O0 %s -o %t
// RUN: %run-everywhere
#include <cstdio>
#include <vector>

struct Job {
  const int *values;
  unsigned long long *total;
  int count;
};

__global__ void sum(const Job *job) {
  extern __shared__ int partial[];
  int mine = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < job->count;
       i += gridDim.x * blockDim.x)
    mine += job->values[i];
  for (int step = warpSize / 2; step; step /= 2)
    mine += __shfl_down_sync(0xffffffff, mine, step);
  if (threadIdx.x % warpSize == 0)
    partial[threadIdx.x / warpSize] = mine;
  __syncthreads();
  if (threadIdx.x < blockDim.x / warpSize)
    atomicAdd(job->total, (unsigned long long)partial[threadIdx.x]);
}

int main() {
  std::vector<int> values(50021);
  unsigned long long wanted = 0, got = 0;
  for (size_t i = 0; i < values.size(); ++i)
    wanted += values[i] = i * 7 % 1000;
  Job job{nullptr, nullptr, int(values.size())}, *on_device;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&job.values, values.size() * sizeof(int));
  cudaMalloc(&job.total, sizeof got);
  cudaMalloc(&on_device, sizeof job);
  cudaMemcpyAsync((void *)job.values, values.data(),
                  values.size() * sizeof(int), cudaMemcpyHostToDevice, stream);
  cudaMemcpyAsync(on_device, &job, sizeof job, cudaMemcpyHostToDevice, stream);
  cudaMemsetAsync(job.total, 0, sizeof got, stream);
  sum<<<12, 128, 4 * sizeof(int), stream>>>(on_device);
  cudaMemcpyAsync(&got, job.total, sizeof got, cudaMemcpyDeviceToHost, stream);
  if (cudaStreamSynchronize(stream) != cudaSuccess || got != wanted)
    return printf("%llu, not %llu\n", got, wanted), 1;
  sum<<<1, 1 << 20>>>(on_device);
  if (cudaGetLastError() == cudaSuccess)
    return puts("an impossible launch was accepted"), 1;
}
