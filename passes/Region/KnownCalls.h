//===- KnownCalls.h - What library calls do to the user's arrays ----------===//

#ifndef OFFLOAD_PASSES_REGION_KNOWNCALLS_H
#define OFFLOAD_PASSES_REGION_KNOWNCALLS_H

#include "abi/Abi.h"
#include <optional>

namespace llvm {
class CallBase;
class Function;
class Value;
} // namespace llvm

namespace offload {

enum class CallKind {
  Unknown,       ///< May touch anything, or hand it to another thread.
  Harmless,      ///< Touches no memory that a unit could.
  Math,          ///< A libm function that devices have.
  Random,        ///< Advances a generator; see pointerUse.
  Output,        ///< Prints its arguments; see pointerUse.
  Inspect,       ///< Touches only what its arguments point at; see pointerUse.
  Allocate,      ///< Returns a new block; the size is the first argument.
  AllocateZeros, ///< calloc.
  AllocateAligned, ///< The size is the second argument.
  Reallocate,
  Deallocate,
  Copy, ///< memcpy or memmove.
  Fill, ///< memset.
};

CallKind classifyCall(const llvm::CallBase &Call);

/// What must be the system's own, for a call to be of the kind that its name
/// says. See __offload_library_call.
struct LibraryCall {
  llvm::Function *Callee; ///< Null for a template that the file instantiates.
  abi::LibraryUse Use;
  llvm::Value *Stream;
};

/// Nothing if the call's kind does not rest on a name.
std::optional<LibraryCall> asLibraryCall(const llvm::CallBase &Call);

/// How an Output, Inspect, Random or Math call uses one pointer argument.
struct PointerUse {
  enum { None, String, Read, Write } Kind = None;
  unsigned Bytes = 0;      ///< For Read and Write, unless...
  int LengthArgument = -1; ///< ...this argument gives the length.
};

PointerUse pointerUse(const llvm::CallBase &Call, unsigned Argument);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_KNOWNCALLS_H
