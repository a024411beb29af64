//===- FloatMode.h - Rounding, flushing and traps -------------------------===//
//
// The floating-point mode belongs to a thread, and the program may change it at
// any time. A kernel has to compute in the mode of the thread that reached its
// loop, whichever thread or device runs it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_FLOATMODE_H
#define OFFLOAD_RUNTIME_SUPPORT_FLOATMODE_H

#include <xmmintrin.h>

namespace offload::rt {

/// A value of x86's MXCSR register.
class FloatMode {
public:
  /// The mode that a process starts in, with no exception raised.
  FloatMode() = default;
  static FloatMode current() { return FloatMode(_mm_getcsr()); }

  void install() const {
    if (_mm_getcsr() != Bits)
      _mm_setcsr(Bits);
  }

  bool isDefault() const { return (Bits & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK; }
  bool roundsToNearest() const { return !(Bits & _MM_ROUND_MASK); }
  bool flushesDenormals() const {
    return Bits & (_MM_FLUSH_ZERO_MASK | DenormalsAreZero);
  }
  bool traps() const { return ~Bits & _MM_MASK_MASK; }

  FloatMode withoutTraps() const { return FloatMode(Bits | _MM_MASK_MASK); }
  /// The sticky flags that fetestexcept reads.
  unsigned exceptions() const { return Bits & _MM_EXCEPT_MASK; }
  void raise(unsigned Exceptions) { Bits |= Exceptions; }

private:
  static constexpr unsigned DenormalsAreZero = 1 << 6;

  explicit FloatMode(unsigned Bits) : Bits(Bits) {}

  unsigned Bits = _MM_MASK_MASK;
};

/// Surrounds the runtime's own code, whose arithmetic must neither trap nor
/// raise the program's flags. Scopes may nest.
class RuntimeFloatScope {
public:
  RuntimeFloatScope() {
    if (Outermost)
      return;
    Outermost = this;
    Program = FloatMode::current();
    if (!Program.isDefault())
      FloatMode().install();
  }
  RuntimeFloatScope(const RuntimeFloatScope &) = delete;
  RuntimeFloatScope &operator=(const RuntimeFloatScope &) = delete;
  ~RuntimeFloatScope() {
    if (Outermost != this)
      return;
    Outermost = nullptr;
    Program.install();
  }

  /// The mode in which the program called the runtime on this thread.
  static FloatMode programMode() {
    return Outermost ? Outermost->Program : FloatMode::current();
  }
  /// Passes on to the program the exceptions that its kernels raised.
  static void raiseInProgram(unsigned Exceptions) {
    if (Outermost)
      Outermost->Program.raise(Exceptions);
  }

private:
  static inline thread_local RuntimeFloatScope *Outermost = nullptr;
  FloatMode Program;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_FLOATMODE_H
