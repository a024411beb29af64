//===- Transaction.h - A unit commits whole or leaves no trace ------------===//
//
// Runs a whole unit on one device. It commits, or leaves no trace.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_TRANSACTION_H
#define OFFLOAD_RUNTIME_LAUNCH_TRANSACTION_H

#include "launch/Execution.h"

namespace offload::rt {

/// Runs the whole unit on one device, widening windows as they are missed. If
/// this fails, the serial loops can take over. With \p Eager the results are
/// on the host when it returns, so a device that fails later loses nothing.
Error runWhole(Execution &Run, Device &On, bool Eager);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_TRANSACTION_H
