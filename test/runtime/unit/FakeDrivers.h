//===- FakeDrivers.h - The drivers that the unit tests run on -------------===//
//
// CUDA is the simulator, and OpenCL a double. Each has two devices, whose memory
// is apart from the program's and starts as garbage. Commands are put off until
// someone waits, and a call that breaks a documented rule fails the test. The
// double cannot run SPIR-V: its kernels are host functions, found by name.
//
// A test uses one driver or the other, so each function here speaks for both.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TEST_RUNTIME_UNIT_FAKEDRIVERS_H
#define OFFLOAD_TEST_RUNTIME_UNIT_FAKEDRIVERS_H

#include "abi/Abi.h"

namespace fake {

/// Called once for each thread of the grid, with Part as its number.
void defineKernel(const char *Name, offload::abi::HostEntry Body);

/// Makes driver call number \p Index fail, counting from one. With \p ForGood
/// the device is lost: every later call fails too, and queued work is dropped.
void failCall(long Index, bool ForGood);
long callCount();
/// Calls of cuLaunchKernel and cuGraphLaunch.
long launchCalls();

void failBuilds(const char *Log);
void limitMemory(uint64_t Bytes);
/// Makes each OpenCL launch take this long for each factor of two that its work-group
/// size is from \p BestSize.
void preferGroupSize(unsigned BestSize, double Seconds);
unsigned lastGroupSize();

bool isInitialised();
long liveBuffers();
long liveGraphs();
uint64_t pinnedBytes();
long waitCount();
/// How many CUDA contexts are pushed on this thread.
int contextDepth();

} // namespace fake

#endif // OFFLOAD_TEST_RUNTIME_UNIT_FAKEDRIVERS_H
