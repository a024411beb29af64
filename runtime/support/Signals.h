//===- Signals.h - Keeping the program's signal handlers ------------------===//
//
// Some drivers install signal handlers as they load or compile. The program
// gets its own back.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_SIGNALS_H
#define OFFLOAD_RUNTIME_SUPPORT_SIGNALS_H

#include <array>
#include <csignal>

namespace offload::rt {

/// A driver with LLVM inside takes over SIGABRT, SIGINT and others when it
/// loads or compiles. This undoes that at the end of a scope.
class SignalKeeper {
public:
  SignalKeeper();
  SignalKeeper(const SignalKeeper &) = delete;
  SignalKeeper &operator=(const SignalKeeper &) = delete;
  ~SignalKeeper();

private:
  static constexpr int Count = 32;
  std::array<struct sigaction, Count> Before = {};
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_SIGNALS_H
