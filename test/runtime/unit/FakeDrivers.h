//===- FakeDrivers.h - Test doubles of the CUDA and OpenCL drivers --------===//
//
// One library with both drivers' symbols and two devices. Its memory is apart
// from the program's and starts as garbage, commands are put off until someone
// waits, and a call that breaks a documented rule aborts. It cannot run PTX or
// SPIR-V: a kernel is a host function that is found by its name.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TEST_RUNTIME_UNIT_FAKEDRIVERS_H
#define OFFLOAD_TEST_RUNTIME_UNIT_FAKEDRIVERS_H

#include "api/Abi.h"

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
/// Makes each launch take this long for each factor of two that its work-group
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
