// offload-serve and its clients.
// REQUIRES: opencl, pocld, netns
// RUN: %nvcc -O1 %s -o %t
//
// By default nothing can be reached from the network.
// RUN: %served %python %S/Inputs/confined.py %on-opencl %t 1 1
// RUN: %check-report %t.json --launched --device opencl:0
//
// Two clients share a server at the same time, and a third follows them.
// RUN: %served env OFFLOAD_DEVICE=opencl bash -c '"$0" 200 9 & "$0" 300 5 && wait $! && "$0" 1 1' %t
//
// Two servers, which cannot reach each other, are two devices.
// RUN: %served --servers 2 %on-opencl %t 3 1
// RUN: FileCheck %s --check-prefix=BOTH < %t.json
// BOTH: "name": "opencl:0", {{.*}} remote", "launches": 3,
// BOTH: "name": "opencl:1", {{.*}} remote", "launches": 3,
//
// Neither a launch nor a piece of a copy waits for the one before.
// RUN: %served --most-round-trips 200 env OFFLOAD_DEVICE=opencl %t 1000 24
//
// An answer that overtakes the thread which sent the request does no harm.
// RUN: %clang -shared -fPIC %S/Inputs/preempted.c -o %t.so
// RUN: %served %on-opencl LD_PRELOAD=%t.so %t 20 1
// RUN: %check-report %t.json --at-least launches=20
//
// A kernel that ends the server ends its client with a message. The server
// comes back for the next.
// RUN: %served env OFFLOAD_DEVICE=opencl bash -c '! "$0" 0 1 && until "$0" 1 1; do sleep 0.2; done' %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAULT
// FAULT: offload: opencl:0 failed: 127.0.0.1:11000: the server has closed the connection
//
// RUN: not %served offload-serve 2>&1 | FileCheck %s --check-prefix=TAKEN
// TAKEN: offload-serve: cannot use port 11000 of 127.0.0.1: Address already in use
#include "expect.h"
#include <numeric>

// Only the right order of launches gives the right result.
__global__ void step(unsigned *values, unsigned add) {
  values[threadIdx.x] = values[threadIdx.x] * 3 + add;
}

int main(int, char **arguments) {
  int launches = atoi(arguments[1]), megabytes = atoi(arguments[2]), devices;
  OK(cudaGetDeviceCount(&devices));
  for (int device = 0; device < devices; ++device) {
    OK(cudaSetDevice(device));
    std::vector<unsigned> wanted((megabytes << 18) + 5);
    std::iota(wanted.begin(), wanted.end(), launches);
    OnDevice<unsigned> values(wanted);
    if (!launches)
      step<<<1, 32>>>(nullptr, 0);
    for (int i = 0; i < launches; ++i) {
      step<<<1, 32>>>(values, i);
      for (int t = 0; t < 32; ++t)
        wanted[t] = wanted[t] * 3 + i;
    }
    EXPECT(values.fetch() == wanted);
  }
}
