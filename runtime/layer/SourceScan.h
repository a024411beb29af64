//===- SourceScan.h - Can an OpenCL C kernel see its work-group? ----------===//
//
// Looks in OpenCL C for anything that lets a kernel see its work-group.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAYER_SOURCESCAN_H
#define OFFLOAD_RUNTIME_LAYER_SOURCESCAN_H

#include <string>

namespace offload::layer {

/// Why the result of \p Kernel might depend on the work-group size, or nothing
/// if it cannot. \p Options are those of the program's build.
std::string scanSource(const std::string &Source, const std::string &Options,
                       const std::string &Kernel);

} // namespace offload::layer

#endif // OFFLOAD_RUNTIME_LAYER_SOURCESCAN_H
