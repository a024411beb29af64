//===- MpiLibrary.h - The MPI library that the program has loaded ---------===//
//
// The runtime links no MPI. It finds the program's own by its symbols, and
// knows the two binary interfaces in wide use: Open MPI's, and MPICH's, which
// MVAPICH, Intel MPI and Cray MPICH share.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_MPILIBRARY_H
#define OFFLOAD_RUNTIME_MEMORY_MPILIBRARY_H

#include "abi/Abi.h"
#include "support/RangeSet.h"

#include <optional>

namespace offload::rt {

class MpiLibrary {
public:
  /// A handle of the C binding: a pointer, or an int.
  using Handle = abi::Word;

  /// Null if there is no such library, or if the program may have memory
  /// changed, or its own code run, by calls that do not show it. That is so
  /// with one-sided windows and error handlers.
  static const MpiLibrary *get();

  /// Whether the function is the library's, and not a wrapper or a stub.
  static bool owns(const void *Function);

  /// Whether a reduction may run the program's own code.
  bool hasOwnOperations() const { return HasOwnOperations; }

  size_t handleBytes() const { return IsOpenMpi ? sizeof(void *) : 4; }
  Handle nullRequest(bool IsFortran) const {
    return IsOpenMpi && IsFortran ? 0 : NullRequest;
  }
  Handle typeFromFortran(int32_t Type) const;
  Handle communicatorFromFortran(int32_t Communicator) const;
  bool isInPlace(Address Buffer) const;

  /// The bytes from the first to the last of Count elements, which start Skip
  /// elements into the buffer.
  Range extentOf(Address Buffer, int64_t Skip, int64_t Count,
                 Handle Type) const;

  struct Group {
    int Rank, Size;
  };
  /// Nothing for an intercommunicator.
  std::optional<Group> groupOf(Handle Communicator) const;

private:
  bool load();

  bool IsOpenMpi = false, HasOwnOperations = false;
  Handle NullType = 0, NullRequest = 0;
  const Address *FortranInPlace = nullptr; ///< MPICH sets it late.
  Address OpenMpiFortranInPlace = 0;
  int (*GetExtent)(Handle, int64_t *, int64_t *) = nullptr;
  int (*GetTrueExtent)(Handle, int64_t *, int64_t *) = nullptr;
  int (*GetRank)(Handle, int *) = nullptr;
  int (*GetSize)(Handle, int *) = nullptr;
  int (*IsInter)(Handle, int *) = nullptr;
  Handle (*ConvertType)(int32_t) = nullptr;
  Handle (*ConvertCommunicator)(int32_t) = nullptr;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_MPILIBRARY_H
