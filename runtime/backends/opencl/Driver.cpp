//===- Driver.cpp - The OpenCL functions that the runtime calls -----------===//

#include "backends/opencl/Driver.h"

#include "support/Library.h"
#include "support/Settings.h"
#include "support/Text.h"

namespace offload::rt::cl {

Error Driver::load() {
  const std::string &Path = settings().OpenClLibrary;
  Library Loader(Path.empty() ? "libOpenCL.so.1" : Path.c_str());
#define OFFLOAD_CL_BIND(Result, Name, ...) Loader.bind("cl" #Name, Name);
  OFFLOAD_CL_FUNCTIONS(OFFLOAD_CL_BIND)
#undef OFFLOAD_CL_BIND
  return Loader.status();
}

std::string Driver::askText(Handle Device, Query What) const {
  return readText([&](size_t Size, void *Value, size_t *Needed) {
    return GetDeviceInfo(Device, What, Size, Value, Needed);
  });
}

/// For the codes that are not the runtime's own mistake.
static const char *nameOf(Int Code) {
  switch (Code) {
  case -2:
    return "CL_DEVICE_NOT_AVAILABLE";
  case -3:
    return "CL_COMPILER_NOT_AVAILABLE";
  case AllocationFailure:
    return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
  case OutOfResources:
    return "CL_OUT_OF_RESOURCES";
  case OutOfHostMemory:
    return "CL_OUT_OF_HOST_MEMORY";
  case -11:
    return "CL_BUILD_PROGRAM_FAILURE";
  case -14:
    return "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST";
  case InvalidBufferSize:
    return "CL_INVALID_BUFFER_SIZE";
  default:
    return "an OpenCL error";
  }
}

Error check(const char *Call, Int Code, Reason Why) {
  if (Code == Success)
    return {};
  return {Why, format("%s failed with %s (%d)", Call, nameOf(Code), Code)};
}

} // namespace offload::rt::cl
