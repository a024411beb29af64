//===- SpirvScan.h - Can a SPIR-V module see its work-groups? -------------===//
//
// Looks in SPIR-V for anything that lets a kernel see its work-group.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAYER_SPIRVSCAN_H
#define OFFLOAD_RUNTIME_LAYER_SPIRVSCAN_H

#include <string>

namespace offload::layer {

/// Why the result of some kernel of \p Module might depend on the work-group
/// size, or nothing if none can.
std::string scanSpirv(const std::string &Module);

} // namespace offload::layer

#endif // OFFLOAD_RUNTIME_LAYER_SPIRVSCAN_H
