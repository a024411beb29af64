//===- Upgrade.h - Units that an older compiler laid out ------------------===//
//
// The rest of the runtime reads records in today's layout only. For a unit
// whose records are shorter, it gets a copy in which they are padded with
// zeros, and in which version 1's fields for PTX and SPIR-V have become an
// array of images.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_API_UPGRADE_H
#define OFFLOAD_RUNTIME_API_UPGRADE_H

#include "abi/Unit.h"

namespace offload::rt {

/// \p Unit itself, unless it is older than this runtime. The copy is made once,
/// and keeps the unit's Version.
abi::Unit &inCurrentLayout(abi::Unit &Unit);

/// A call of \p Unit, which is in the current layout, padded likewise.
abi::Call inCurrentLayout(const abi::Call &Call, const abi::Unit &Unit);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_API_UPGRADE_H
