//===- RemoteClient.h - Mending PoCL's remote client ----------------------===//
//
// In PoCL 6.0 to 7.1, a call that waits for the server keeps its request on the
// caller's stack, and two other threads touch that too late:
//
//   writer   sends it;  stores the time in it
//   reader   receives the reply;  marks it done;  locks its mutex to signal
//   caller   locks that mutex;  waits until it is done;  unlocks;  returns
//
// If either is preempted before its last step, the caller has returned by then,
// and the store corrupts another frame. No order of OpenCL calls prevents that.
// So the client library's own calls of six functions of the C library are
// wrapped, and add two waits: the reader lets the writer finish before it uses
// a reply, and the caller lets the reader finish before it returns.
//
// The client also reconnects to a server that has gone, and then sends requests
// that it has freed. A new pocld would take them for another client's. So
// connect is wrapped too, and a server that has gone stays unavailable.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_OPENCL_REMOTECLIENT_H
#define OFFLOAD_RUNTIME_BACKENDS_OPENCL_REMOTECLIENT_H

#include "backends/opencl/Driver.h"

namespace offload::rt::cl {

/// Call once with PoCL's platform, on the thread that is about to list its
/// devices. It changes nothing for the rest of the process.
void mendRemoteClient(Handle Platform);

} // namespace offload::rt::cl

#endif // OFFLOAD_RUNTIME_BACKENDS_OPENCL_REMOTECLIENT_H
