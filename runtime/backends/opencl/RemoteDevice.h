//===- RemoteDevice.h - A device on a pocld server ------------------------===//
//
// PoCL-Remote waits for ever for a server that has stopped. So every driver
// call is made by a driver thread, on memory of its own, while the program's
// thread watches the clock and can walk away.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_OPENCL_REMOTEDEVICE_H
#define OFFLOAD_RUNTIME_BACKENDS_OPENCL_REMOTEDEVICE_H

#include "backends/opencl/ClDevice.h"

#include <functional>

namespace offload::rt::cl {

/// Makes a call that talks to servers, giving up after OFFLOAD_REMOTE_TIMEOUT.
/// \p Call must own everything that it touches.
Error withDeadline(const std::string &Servers, std::function<Error()> Call);

/// Like ClDevice::open. Also measures the link.
Error openRemote(const Driver &Cl, Handle Platform, Handle Id,
                 const DeviceInfo &Info, std::unique_ptr<Device> &Result);

} // namespace offload::rt::cl

#endif // OFFLOAD_RUNTIME_BACKENDS_OPENCL_REMOTEDEVICE_H
