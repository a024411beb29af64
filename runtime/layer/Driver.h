//===- Driver.h - What lies below the layer -------------------------------===//
//
// The layer calls the next layer, or the driver, through this table.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAYER_DRIVER_H
#define OFFLOAD_RUNTIME_LAYER_DRIVER_H

#include <CL/cl_icd.h>
#include <optional>
#include <string>

namespace offload::layer {

/// The next layer, or the driver.
extern cl_icd_dispatch Next;

/// Calls one of the clGet...Info functions. Zero if that fails.
template <typename T, typename Function, typename... Keys>
T query(Function Get, Keys... Key) {
  T Value = {};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): OpenCL's handles are pointers.
  return Get(Key..., sizeof(Value), &Value, nullptr) == CL_SUCCESS ? Value
                                                                   : T{};
}

/// The same for a value of any size.
template <typename Function, typename... Keys>
std::optional<std::string> queryBytes(Function Get, Keys... Key) {
  size_t Size = 0;
  if (Get(Key..., 0, nullptr, &Size) != CL_SUCCESS)
    return std::nullopt;
  std::string Bytes(Size, '\0');
  if (Size && Get(Key..., Size, Bytes.data(), nullptr) != CL_SUCCESS)
    return std::nullopt;
  return Bytes;
}

/// The same without the final NUL. Empty if the call fails.
template <typename Function, typename... Keys>
std::string queryText(Function Get, Keys... Key) {
  return queryBytes(Get, Key...).value_or("").c_str();
}

} // namespace offload::layer

#endif // OFFLOAD_RUNTIME_LAYER_DRIVER_H
