//===- Driver.cpp - The CUDA driver functions that the runtime calls ------===//

#include "backends/cuda/Driver.h"

#include "support/Library.h"
#include "support/Text.h"

namespace offload::rt::cu {

Error Driver::load(const std::string &Path) {
  Library Cuda(Path.empty() ? "libcuda.so.1" : Path.c_str());
#define OFFLOAD_CU_BIND(Name, Version, ...) Cuda.bind("cu" #Name Version, Name);
  OFFLOAD_CU_FUNCTIONS(OFFLOAD_CU_BIND)
#undef OFFLOAD_CU_BIND
  Cuda.bind(Cuda.has("cuEventElapsedTime_v2") ? "cuEventElapsedTime_v2"
                                              : "cuEventElapsedTime",
            EventElapsedTime);
  return Cuda.status();
}

Error Driver::check(const char *Call, Result Code, Reason Why) const {
  if (Code == Success)
    return {};
  const char *Name = nullptr;
  GetErrorName(Code, &Name);
  return {Why, format("%s failed with %s (%d)", Call,
                      Name ? Name : "a CUDA error", Code)};
}

} // namespace offload::rt::cu
