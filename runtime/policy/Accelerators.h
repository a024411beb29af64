//===- Accelerators.h - Starting drivers for `auto` -----------------------===//
//
// A GPU driver takes some 0.2 s to start, which a short program never earns
// back. So `auto` starts one only after the loops that have run on the host
// would have saved that much.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_POLICY_ACCELERATORS_H
#define OFFLOAD_RUNTIME_POLICY_ACCELERATORS_H

#include "device/Device.h"

namespace offload::rt {

/// What a driver takes to start.
constexpr double DriverStartSeconds = 0.2;

/// How far the driver got, if it was started with the program.
enum class DriverWarmth { Cold, Warming, Warm };
void setDriverWarmth(DriverWarmth Now);

/// Null until a start has finished.
const std::vector<Device *> *accelerators();

/// Whether there is a start to consider: none has begun, and this machine shows
/// signs of a GPU or has a server to use. Loads nothing.
bool canStartAccelerators();

/// False once it is known that there will be none.
bool mayHaveAccelerators();

/// Notes that an accelerator would have saved \p Seconds. Once that adds up to
/// a driver's start, one begins in the background; if this alone repays it, the
/// call waits for it. A driver that was started with the program is paid for.
void missAccelerator(double Seconds);

/// At exit, since a driver must not be starting while the process ends.
void awaitAccelerators();

/// For the child of a fork.
void abandonAccelerators();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_POLICY_ACCELERATORS_H
