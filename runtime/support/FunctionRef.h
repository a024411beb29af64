//===- FunctionRef.h - A borrowed callable --------------------------------===//
//
// Like llvm::function_ref, since the runtime links no LLVM. It must not outlive
// its callable.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_FUNCTIONREF_H
#define OFFLOAD_RUNTIME_SUPPORT_FUNCTIONREF_H

#include <type_traits>
#include <utility>

namespace offload::rt {

template <typename Signature> class FunctionRef;

/// Like std::function, but it neither owns nor allocates. For parameters only.
template <typename Result, typename... Parameters>
class FunctionRef<Result(Parameters...)> {
public:
  template <typename Callable>
  FunctionRef(const Callable &Function)
      : Target(&Function),
        Invoke([](const void *Target, Parameters... Arguments) -> Result {
          return (*static_cast<const Callable *>(Target))(
              std::forward<Parameters>(Arguments)...);
        }) {}

  Result operator()(Parameters... Arguments) const {
    return Invoke(Target, std::forward<Parameters>(Arguments)...);
  }

private:
  const void *Target;
  Result (*Invoke)(const void *, Parameters...);
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_FUNCTIONREF_H
