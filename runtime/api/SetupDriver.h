//===- SetupDriver.h - The OpenCL driver that utils/setup installs --------===//
//
// utils/setup puts PoCL where the OpenCL loader does not look, so that other
// programs see no change. Those who ask Offload for OpenCL get it all the same.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_API_SETUPDRIVER_H
#define OFFLOAD_RUNTIME_API_SETUPDRIVER_H

#include <cstdlib>
#include <filesystem>

namespace offload::rt {

/// Does nothing if the user or the system has chosen drivers. It must come
/// before the loader's first call.
inline void offerSetupDriver() {
  std::error_code Absent;
  constexpr const char *Ours = OFFLOAD_OPENCL_PREFIX "/etc/OpenCL/vendors";
  if ((std::filesystem::is_empty("/etc/OpenCL/vendors", Absent) || Absent) &&
      std::filesystem::is_directory(Ours, Absent))
    setenv("OCL_ICD_VENDORS", Ours, /*Overwrite=*/0);
}

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_API_SETUPDRIVER_H
