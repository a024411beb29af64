//===- MpiLibrary.cpp - The MPI library that the program has loaded -------===//

#include "memory/MpiLibrary.h"

#include "memory/LibraryCalls.h"
#include "support/HostMemory.h"

#include <algorithm>
#include <array>
#include <dlfcn.h>
#include <link.h>
#include <string_view>

namespace offload::rt {

static bool startsWith(std::string_view Text, std::string_view Prefix) {
  return Text.substr(0, Prefix.size()) == Prefix;
}

static bool isPartOfMpi(std::string_view Path) {
  Path.remove_prefix(Path.rfind('/') + 1);
  static constexpr std::string_view Prefixes[] = {
      "libmpi.",   "libmpi_",  "libmpich", "libmpifort",
      "libmpicxx", "libopen-", "libmca_",  "mca_"};
  return std::any_of(
      std::begin(Prefixes), std::end(Prefixes),
      [&](std::string_view Prefix) { return startsWith(Path, Prefix); });
}

/// The names that a loaded object imports and exports, each ended by a NUL.
static std::string_view symbolNames(const dl_phdr_info &Object) {
  Address Names = 0, Bytes = 0;
  for (int I = 0; I < Object.dlpi_phnum; ++I) {
    if (Object.dlpi_phdr[I].p_type != PT_DYNAMIC)
      continue;
    for (const auto *Entry = reinterpret_cast<const ElfW(Dyn) *>(
             pointerTo(Object.dlpi_addr + Object.dlpi_phdr[I].p_vaddr));
         Entry->d_tag != DT_NULL; ++Entry) {
      if (Entry->d_tag == DT_STRTAB)
        Names = Entry->d_un.d_ptr;
      if (Entry->d_tag == DT_STRSZ)
        Bytes = Entry->d_un.d_val;
    }
  }
  // Not every loader relocates the entry.
  if (Names < Object.dlpi_addr)
    Names += Object.dlpi_addr;
  return {pointerTo(Names), Bytes};
}

/// Whether code outside the library names a symbol that contains \p Part.
static bool programUses(std::string_view Part) {
  return dl_iterate_phdr(
      [](dl_phdr_info *Object, size_t, void *Wanted) -> int {
        return !isPartOfMpi(Object->dlpi_name) &&
               symbolNames(*Object).find(*static_cast<std::string_view *>(
                   Wanted)) != std::string_view::npos;
      },
      &Part);
}

template <typename Pointer> static bool find(Pointer &Into, const char *Name) {
  Into = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, Name));
  return bool(Into);
}

bool MpiLibrary::load() {
  constexpr Handle MpichNullType = 0x0c000000, MpichNullRequest = 0x2c000000;
  IsOpenMpi = find(NullType, "ompi_mpi_datatype_null");
  if (IsOpenMpi) {
    find(OpenMpiFortranInPlace, "mpi_fortran_in_place_");
    if (!find(NullRequest, "ompi_request_null") ||
        !find(ConvertType, "PMPI_Type_f2c") ||
        !find(ConvertCommunicator, "PMPI_Comm_f2c"))
      return false;
  } else if (dlsym(RTLD_DEFAULT, "MPIR_Dup_fn")) {
    NullType = MpichNullType;
    NullRequest = MpichNullRequest;
    find(FortranInPlace, "MPIR_F_MPI_IN_PLACE");
  } else {
    return false;
  }
  for (const char *Part :
       {"MPI_Win_create", "MPI_Win_allocate", "mpi_win_create",
        "mpi_win_allocate", "_create_errhandler", "MPI_Errhandler_create"})
    if (programUses(Part))
      return false;
  HasOwnOperations =
      programUses("MPI_Op_create") || programUses("mpi_op_create");
  return find(GetExtent, "PMPI_Type_get_extent") &&
         find(GetTrueExtent, "PMPI_Type_get_true_extent") &&
         find(GetRank, "PMPI_Comm_rank") && find(GetSize, "PMPI_Comm_size") &&
         find(IsInter, "PMPI_Comm_test_inter");
}

const MpiLibrary *MpiLibrary::get() {
  static MpiLibrary Instance;
  static const bool IsUsable = Instance.load();
  return IsUsable ? &Instance : nullptr;
}

bool MpiLibrary::owns(const void *Function) {
  struct Verdict {
    const void *Function;
    bool IsOwn;
  };
  static thread_local std::array<Verdict, 31> Recent;
  Verdict &Known = Recent[addressOf(Function) % Recent.size()];
  if (Known.Function != Function)
    Known = {Function, isPartOfMpi(libraryOf(Function))};
  return Known.IsOwn;
}

MpiLibrary::Handle MpiLibrary::typeFromFortran(int32_t Type) const {
  return IsOpenMpi ? ConvertType(Type) : Type;
}

MpiLibrary::Handle
MpiLibrary::communicatorFromFortran(int32_t Communicator) const {
  return IsOpenMpi ? ConvertCommunicator(Communicator) : Communicator;
}

bool MpiLibrary::isInPlace(Address Buffer) const {
  if (IsOpenMpi)
    return Buffer == 1 || (Buffer && Buffer == OpenMpiFortranInPlace);
  return Buffer == ~Address(0) ||
         (Buffer && FortranInPlace && Buffer == *FortranInPlace);
}

Range MpiLibrary::extentOf(Address Buffer, int64_t Skip, int64_t Count,
                           Handle Type) const {
  if (Count <= 0 || !Type || Type == NullType || isInPlace(Buffer))
    return {};
  int64_t Unused = 0, Stride = 0, Start = 0, Bytes = 0;
  if (GetExtent(Type, &Unused, &Stride) || GetTrueExtent(Type, &Start, &Bytes))
    return Range::all();
  // The stride may be negative.
  Address First = Buffer + Start + Address(Skip) * Stride;
  Address Last = First + Address(Count - 1) * Stride;
  return Range::sized(First, Bytes).hull(Range::sized(Last, Bytes));
}

std::optional<MpiLibrary::Group>
MpiLibrary::groupOf(Handle Communicator) const {
  Group Found = {};
  if (int Inter = 0; IsInter(Communicator, &Inter) || Inter ||
                     GetRank(Communicator, &Found.Rank) ||
                     GetSize(Communicator, &Found.Size))
    return std::nullopt;
  return Found;
}

} // namespace offload::rt
