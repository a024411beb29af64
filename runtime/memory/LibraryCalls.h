//===- LibraryCalls.h - Whether a library call runs the user's code -------===//
//
// The compiler knows `random` and `std::cout << x` by their names. But another
// file may define `random`, and `cout` may write to a buffer of the user's.
// Only the running program can tell.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_LIBRARYCALLS_H
#define OFFLOAD_RUNTIME_MEMORY_LIBRARYCALLS_H

#include "abi/Abi.h"
#include "memory/Coherence.h"

namespace offload::rt {

/// The path of the loaded object that defines the symbol, or an empty string.
const char *libraryOf(const void *Symbol);

/// Whether the address lies in the C, C++ or OpenMP library, or in a well-known
/// allocator. In a statically linked program, nothing is known to.
bool isInSystemLibrary(const void *Symbol);

/// Whether a function with one of libm's names is known to be the user's own.
bool isReplacedMath(const void *Function);

/// Makes current whatever the call may touch besides its arguments. Returns
/// false if that may be anything.
bool prepareLibraryCall(Coherence &View, const void *Function, abi::Word Use,
                        void *Stream);

/// Whether a failure to write to the stream would throw.
bool mayThrowOnOutput(abi::Word Use, void *Stream);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_LIBRARYCALLS_H
