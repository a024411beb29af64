//===- KnownCalls.h - What library calls do to the user's arrays ----------===//
//
// Before a call of unknown code, everything leaves the devices. A call that is
// known, by its name (KnownCalls.def) or by its attributes, only needs the
// bytes that its arguments point at.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_KNOWNCALLS_H
#define OFFLOAD_PASSES_REGION_KNOWNCALLS_H

#include "abi/Abi.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace llvm {
class CallBase;
class Function;
class Module;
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
  Pure,          ///< May read anything, and writes nothing.
  Message,       ///< Part of MPI. The runtime knows which buffers it uses.
  Allocate,      ///< Returns a new block; the size is the first argument.
  AllocateZeros, ///< calloc.
  AllocateAligned, ///< The size is the second argument.
  Reallocate,
  Deallocate,
  Copy, ///< memcpy or memmove.
  Fill, ///< memset.
};

/// Notes on the module's declarations what LLVM knows of the C library, for
/// classifyCall. Optimisers see no change.
void annotateLibrary(llvm::Module &M);

CallKind classifyCall(const llvm::CallBase &Call);

/// Whether the callee belongs to a library, so that -flto would not show more.
bool isKnownByName(const llvm::CallBase &Call);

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
  enum {
    None,
    String,
    Read,
    Write,
    ReadAnything, ///< A function that is called, and only reads.
    StringObject, ///< A std::string, whose characters may change or move.
  } Kind = None;
  /// For Read and Write: the length is this, times each of those arguments.
  uint64_t Bytes = 0;
  llvm::SmallVector<unsigned, 2> Factors = {};
};

PointerUse pointerUse(const llvm::CallBase &Call, unsigned Argument);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_KNOWNCALLS_H
