// The runtime API, with what it must refuse.
// RUN: %nvcc -O1 %s -o %t
// RUN: %run-everywhere
//
// Without a report nothing waits, so the simulator finds any missing order.
// RUN: %if gpusim %{ %on-gpusim GPUSIM_DEVICES=2 %t 2 %}
// RUN: %if gpusim %{ %check-profile %t.profile.json --at-least kernels.launches=5 %}
//
// Memory that only fits once the old buffer has gone.
// RUN: %if opencl %{ %on-opencl OFFLOAD_MEMORY_LIMIT=40M %t %}
#include "expect.h"
#include <cstring>
#include <numeric>
#include <thread>

#define FAILS(Call, Error)                                                     \
  EXPECT((Call) == Error && cudaGetLastError() == Error)

__device__ int offsets[4] = {1, 2, 3, 4};

__global__ void add(int *values, int which) {
  values[blockIdx.x * blockDim.x + threadIdx.x] += offsets[which];
}

void devices(int wanted) {
  int count, current, warp;
  cudaDeviceProp properties;
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDevice(&current));
  OK(cudaGetDeviceProperties(&properties, count - 1));
  OK(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
  EXPECT(count == wanted && current == 0 && warp == 32 && properties.name[0]);
  EXPECT(properties.major >= 7 && properties.maxThreadsPerBlock == 1024);
  FAILS(cudaSetDevice(count), cudaErrorInvalidDevice);
  EXPECT(!strcmp(cudaGetErrorName(cudaErrorInvalidDevice),
                 "cudaErrorInvalidDevice"));
  int blocks, threads;
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add, 0, 256));
  EXPECT(threads == 256 && blocks >= properties.multiProcessorCount);

  // The last device's memory, and its own copy of the variables.
  OnDevice<int> first(std::vector<int>(32, 5));
  OK(cudaSetDevice(count - 1));
  OnDevice<int> last(32);
  OK(cudaMemcpyPeer(last, count - 1, first, 0, 32 * sizeof(int)));
  add<<<1, 32>>>(last, 3);
  EXPECT(last.fetch()[31] == 9);
  OK(cudaSetDevice(0));
}

void memory() {
  std::vector<int> ramp(1000);
  std::iota(ramp.begin(), ramp.end(), 0);
  OnDevice<int> small(ramp);
  // Each of these outgrows an OpenCL device's buffer.
  OnDevice<char> medium(12 << 20), large(14 << 20);
  OK(cudaMemcpy(large + (13 << 20), small + 10, 40, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(small, large + (13 << 20), 40, cudaMemcpyDefault));
  OK(cudaMemset((char *)(small + 20) + 1, 1, 2));
  std::vector<int> got = small.fetch();
  EXPECT(got[9] == 19 && got[20] == 0x010114 && got[999] == 999);

  void *none;
  FAILS(cudaMalloc(&none, size_t(1) << 50), cudaErrorMemoryAllocation);
  FAILS(cudaFree(small + 1), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(small + 1, ramp.data(), 4000, cudaMemcpyHostToDevice),
        cudaErrorInvalidValue);
  FAILS(cudaMemcpy(ramp.data(), small, 4, cudaMemcpyHostToDevice),
        cudaErrorInvalidValue);
  FAILS(cudaMemset(ramp.data(), 0, 4), cudaErrorInvalidValue);
  OK(cudaFree(nullptr));

  // A 10 x 6 x 2 box of bytes, of which parts are written.
  cudaPitchedPtr box;
  OK(cudaMalloc3D(&box, make_cudaExtent(10, 6, 2)));
  OK(cudaMemset3D(box, '.', make_cudaExtent(10, 6, 2)));
  char *rows = (char *)box.ptr, seen[2][6][10];
  OK(cudaMemcpy2D(rows + 1, box.pitch, "ab-cd-ef-gh", 3, 2, 4,
                  cudaMemcpyHostToDevice));
  OK(cudaMemset2D(rows + 5, box.pitch, '#', 1, 3));
  OK(cudaMemcpy2D(rows + 7 * box.pitch, box.pitch, rows, box.pitch, 10, 4,
                  cudaMemcpyDeviceToDevice));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = box;
  copy.dstPtr = make_cudaPitchedPtr(seen, 10, 10, 6);
  copy.extent = make_cudaExtent(10, 6, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  EXPECT(!memcmp(seen[0][2], ".ef..#.....gh.................", 30));
  EXPECT(!memcmp(seen[1][0], "...........ab..#....", 20));
  FAILS(cudaMemcpy2D(seen, 4, rows, box.pitch, 5, 2, cudaMemcpyDeviceToHost),
        cudaErrorInvalidPitchValue);
  OK(cudaFree(box.ptr));
}

void streams() {
  int *pinned, seen = 0, step = 100;
  OK(cudaMallocHost(&pinned, 64 * sizeof(int)));
  std::iota(pinned, pinned + 64, 0);
  OnDevice<int> values(64);
  OK(cudaDeviceSynchronize());
  cudaStream_t in, out;
  cudaEvent_t start, done, untimed;
  OK(cudaStreamCreate(&in));
  OK(cudaStreamCreateWithFlags(&out, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&done));
  OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));

  OK(cudaEventRecord(start, in));
  OK(cudaMemcpyAsync(values, pinned, 64 * sizeof(int), cudaMemcpyHostToDevice,
                     in));
  OK(cudaMemcpyToSymbolAsync(offsets, &step, sizeof step, sizeof step,
                             cudaMemcpyHostToDevice, in));
  add<<<2, 32, 0, in>>>(values, 1);
  OK(cudaEventRecord(untimed, in));
  OK(cudaStreamWaitEvent(out, untimed));
  int which = 2;
  void *arguments[] = {&values.data, &which};
  OK(cudaLaunchKernel(add, 1, 64, arguments, 0, out));
  OK(cudaMemcpyAsync(pinned, values, 64 * sizeof(int), cudaMemcpyDeviceToHost,
                     out));
  int *both[] = {&seen, pinned};
  auto look = [](cudaStream_t, cudaError_t, void *data) {
    ((int **)data)[0][0] = ((int **)data)[1][63];
  };
  OK(cudaStreamAddCallback(out, look, both, 0));
  OK(cudaEventRecord(done, out));
  while (cudaEventQuery(done) == cudaErrorNotReady)
    ;
  float milliseconds = -1;
  OK(cudaEventElapsedTime(&milliseconds, start, done));
  EXPECT(seen == 166 && milliseconds > 0 &&
         cudaPeekAtLastError() == cudaSuccess);
  FAILS(cudaEventElapsedTime(&milliseconds, start, untimed),
        cudaErrorInvalidResourceHandle);
  OK(cudaStreamDestroy(in));
  FAILS(cudaStreamSynchronize(in), cudaErrorInvalidResourceHandle);
  OK(cudaEventDestroy(done));
  FAILS(cudaEventRecord(done), cudaErrorInvalidResourceHandle);
  FAILS(cudaFree(pinned), cudaErrorInvalidValue);
  OK(cudaFreeHost(pinned));
}

void symbols() {
  int value, *address;
  size_t size;
  OK(cudaGetSymbolSize(&size, offsets));
  OK(cudaGetSymbolAddress((void **)&address, offsets));
  add<<<1, 1>>>(address + 3, 0);
  OK(cudaMemcpyFromSymbol(&value, offsets, sizeof value, 12));
  EXPECT(size == 16 && value == 5);
  FAILS(cudaMemcpyToSymbol(offsets, &value, sizeof value, 13),
        cudaErrorInvalidValue);
  FAILS(cudaMemcpyToSymbol(size, &value, sizeof value), cudaErrorInvalidSymbol);
  add<<<dim3(1, 70000), 1>>>(address, 0);
  EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);

  OK(cudaDeviceReset());
  OK(cudaMemcpyFromSymbol(&value, offsets, sizeof value, 12));
  EXPECT(value == 4);
}

int main(int count, char **arguments) {
  devices(count > 1 ? atoi(arguments[1]) : 1);
  memory();
  streams();
  auto work = [] {
    OnDevice<int> own(32);
    for (int i = 0; i < 20; ++i)
      add<<<1, 32>>>(own, 0);
    EXPECT(own.fetch()[7] == 20);
  };
  std::thread other(work);
  work();
  other.join();
  symbols();
}
