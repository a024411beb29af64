//===- Control.h - What a test can ask of the simulator -------------------===//
//
// These are not the driver's functions. A test that links the simulator uses
// them to inject faults, and to see what a program has done and left behind.
//
//===----------------------------------------------------------------------===//

#ifndef GPUSIM_DRIVER_CONTROL_H
#define GPUSIM_DRIVER_CONTROL_H

#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

/// Makes driver call number \p Index fail, counting from one. With \p ForGood
/// the device is lost, and every later call fails too. Calls that only undo
/// something, such as cuMemFree, are not counted and do not fail.
void gpusimFailCall(long Index, bool ForGood);
/// Makes every module fail to load, with this log.
void gpusimFailLoads(const char *Log);
/// Makes allocations fail sooner than the device's stated memory suggests.
void gpusimLimitMemory(uint64_t Bytes);

/// How many calls there have been whose name contains \p Part.
long gpusimCalls(const char *Part);
long gpusimLiveBuffers();
long gpusimLiveGraphs();
uint64_t gpusimPinnedBytes();
/// How many contexts are pushed on this thread.
int gpusimContextDepth();
}
#pragma GCC visibility pop

namespace gpusim {

/// Counts a call, and throws if it is to fail.
void admitCall(const char *Name);

} // namespace gpusim

#endif // GPUSIM_DRIVER_CONTROL_H
