//===- Messages.cpp - Calls of MPI inside a region ------------------------===//

#include "memory/Messages.h"

#include "memory/MpiLibrary.h"
#include "support/HostMemory.h"

#include <cctype>
#include <cstring>
#include <map>

namespace offload::rt {

using abi::Word;

namespace {

/// A letter for each parameter of the C binding:
///
///   s r    a buffer that is sent, or received; its count and type are the next
///          n and t
///   S R    the same, with that many elements for each rank
///   n t    a count, and a datatype
///   N D    an array of counts, one for each rank, and their displacements
///   @      the root, which alone uses the buffer that has ! before it
///   c o    a communicator, and an operation
///   q      a request that is started
///   Q w    requests that may complete, and a result such as a status; there
///          are as many of each as the parameter # says, or one
///   -      any other value
using Signature = std::string_view;

const std::map<std::string_view, Signature> &signatures() {
  static const auto &Table = *new std::map<std::string_view, Signature>{
      {"wtime", ""},
      {"wtick", ""},
      {"comm_rank", "-w"},
      {"comm_size", "-w"},
      {"cart_shift", "---ww"},
      {"type_size", "-w"},
      {"get_count", "w-w"},
      {"probe", "---w"},
      {"iprobe", "---ww"},
      {"barrier", "-"},
      {"ibarrier", "-q"},
      {"send", "snt---"},
      {"ssend", "snt---"},
      {"rsend", "snt---"},
      {"recv", "rnt---w"},
      {"isend", "snt---q"},
      {"issend", "snt---q"},
      {"irsend", "snt---q"},
      {"irecv", "rnt---q"},
      {"sendrecv", "snt--rnt---w"},
      {"sendrecv_replace", "rnt-----w"},
      {"wait", "Qw"},
      {"waitall", "#Qw"},
      {"waitany", "#Qww"},
      {"waitsome", "#Qwww"},
      {"test", "Qww"},
      {"testall", "#Qww"},
      {"testany", "#Qwww"},
      {"testsome", "#Qwww"},
      {"bcast", "rnt--"},
      {"ibcast", "rnt--q"},
      {"reduce", "s!rnto@c"},
      {"ireduce", "s!rnto@cq"},
      {"allreduce", "srnto-"},
      {"iallreduce", "srnto-q"},
      {"scan", "srnto-"},
      {"exscan", "srnto-"},
      {"gather", "snt!Rnt@c"},
      {"gatherv", "snt!RNDt@c"},
      {"scatter", "!Sntrnt@c"},
      {"scatterv", "!SNDtrnt@c"},
      {"allgather", "sntRntc"},
      {"allgatherv", "sntRNDtc"},
      {"alltoall", "SntRntc"},
      {"ialltoall", "SntRntcq"},
      {"alltoallv", "SNDtRNDtc"},
  };
  return Table;
}

/// No MPI_Status is larger.
constexpr uint64_t ResultBytes = 32;

} // namespace

/// The arguments of one call. Fortran passes each by reference, and adds one
/// for the error code.
class MessageArguments {
public:
  MessageArguments(const MpiLibrary &Mpi, const abi::Message &Call,
                   Signature Given)
      : Mpi(Mpi), Call(Call), IsFortran(Call.Name[0] == 'm') {
    for (char Letter : Given)
      if (Letter == '!')
        RootOnly = Letters.size();
      else
        Letters += Letter;
  }

  bool prepare(Coherence &View, Messages &State) const;
  void finish(Messages &State) const;

private:
  template <typename T> static T read(Address At) {
    T Value;
    std::memcpy(&Value, pointerTo(At), sizeof Value);
    return Value;
  }
  Word at(size_t Index) const { return Call.Arguments[Index]; }
  int32_t integer(size_t Index) const {
    return IsFortran ? read<int32_t>(at(Index)) : int32_t(at(Index));
  }
  size_t requestBytes() const { return IsFortran ? 4 : Mpi.handleBytes(); }
  Word request(Address At) const {
    return requestBytes() == 4 ? read<uint32_t>(At) : read<Word>(At);
  }
  bool addBuffer(size_t Index, Coherence &View, RangeSet &Into) const;

  const MpiLibrary &Mpi;
  const abi::Message &Call;
  bool IsFortran;
  std::string Letters;
  size_t RootOnly = std::string::npos;
};

bool MessageArguments::addBuffer(size_t Index, Coherence &View,
                                 RangeSet &Into) const {
  bool IsForEachRank = std::isupper(Letters[Index]);
  MpiLibrary::Group Ranks = {0, 1};
  if (IsForEachRank || Index == RootOnly) {
    size_t At = Letters.find('c');
    auto Group = Mpi.groupOf(
        IsFortran ? Mpi.communicatorFromFortran(integer(At)) : at(At));
    if (!Group)
      return false;
    Ranks = *Group;
  }
  if (Mpi.isInPlace(at(Index)) ||
      (Index == RootOnly && Ranks.Rank != integer(Letters.find('@'))))
    return true;
  size_t Count = Letters.find_first_of("nN", Index),
         TypeAt = Letters.find('t', Index);
  Word Type = IsFortran ? Mpi.typeFromFortran(integer(TypeAt)) : at(TypeAt);
  if (Letters[Count] == 'n') {
    int64_t Elements =
        int64_t(integer(Count)) * (IsForEachRank ? Ranks.Size : 1);
    Into.add(Mpi.extentOf(at(Index), 0, Elements, Type));
    return true;
  }
  Address Counts = at(Count), Starts = at(Count + 1);
  for (Address Array : {Counts, Starts})
    View.readOnHost(Range::sized(Array, sizeof(int32_t) * Ranks.Size));
  for (size_t Rank = 0; Rank < size_t(Ranks.Size); ++Rank)
    Into.add(Mpi.extentOf(at(Index), read<int32_t>(Starts + 4 * Rank),
                          read<int32_t>(Counts + 4 * Rank), Type));
  return true;
}

bool MessageArguments::prepare(Coherence &View, Messages &State) const {
  if (Call.NumArguments != Letters.size() + (IsFortran && !Letters.empty()))
    return false;
  if (IsFortran && !Letters.empty()) {
    for (size_t Index = 0; Index < Letters.size(); ++Index)
      if (std::strchr("nt@c#o-", Letters[Index]))
        View.readOnHost(Range::sized(at(Index), 4));
    View.writeOnHost(Range::sized(at(Letters.size()), 4));
  }
  uint64_t Results = Letters[0] == '#' ? std::max(integer(0), 0) : 1;
  RangeSet Read, Small, Completed;
  State.Written = {};
  for (size_t Index = 0; Index < Letters.size(); ++Index) {
    char Letter = Letters[Index];
    if (Letter == 'o' && Mpi.hasOwnOperations())
      return false;
    if (std::strchr("sSrR", Letter) &&
        !addBuffer(Index, View,
                   std::tolower(Letter) == 's' ? Read : State.Written))
      return false;
    if (Letter == 'w' || Letter == 'q')
      Small.add(Range::sized(at(Index), Letter == 'q' ? requestBytes()
                                                      : Results * ResultBytes));
    if (Letter != 'Q')
      continue;
    View.writeOnHost(Range::sized(at(Index), Results * requestBytes()));
    for (uint64_t Each = 0; Each < Results; ++Each) {
      Word Handle = request(at(Index) + Each * requestBytes());
      if (auto Known = State.Pending.find(Handle); Known != State.Pending.end())
        Completed.add(Known->second);
      else if (Handle != Mpi.nullRequest(IsFortran))
        return false;
    }
  }
  View.readOnHost(Read);
  Small.add(Completed);
  Small.add(State.Written);
  View.writeOnHost(Small);
  return true;
}

void MessageArguments::finish(Messages &State) const {
  if (size_t Started = Letters.find('q'); Started != std::string::npos)
    // A library may give all requests that are complete the same handle, but
    // then it has no more to write.
    State.Pending[request(at(Started))] = State.Written;
}

bool Messages::before(Coherence &View, abi::Message &Call) {
  const MpiLibrary *Mpi = MpiLibrary::get();
  if (!Mpi || !MpiLibrary::owns(Call.Function))
    return false;
  // "MPI_Isend" and "mpi_isend_" are both "isend".
  std::string Name = Call.Name + std::strlen("MPI_");
  Name[0] = char(std::tolower(Name[0]));
  if (Call.Name[0] == 'm')
    Name.pop_back();
  auto Known = signatures().find(Name);
  if (Known == signatures().end() ||
      !MessageArguments(*Mpi, Call, Known->second).prepare(View, *this))
    return false;
  Call.State = &Known->second;
  return true;
}

void Messages::after(const abi::Message &Call) {
  if (Call.State)
    MessageArguments(*MpiLibrary::get(), Call,
                     *static_cast<const Signature *>(Call.State))
        .finish(*this);
}

} // namespace offload::rt
