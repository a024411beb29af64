//===- Privatization.cpp - Arrays that iterations can share after all -----===//

#include "Analysis/Privatization.h"

using namespace llvm;
using namespace offload;

bool Privatization::canFail() const {
  return Kind == Claimed || !Tests.empty() ||
         (Merge == Merging::LastWrite && !Straying.empty());
}

abi::Word Privatization::flags() const {
  auto If = [](bool Condition, abi::Word Flag) { return Condition ? Flag : 0; };
  return If(Kind == Private, abi::ArrayPrivate) |
         If(Kind == Accumulated, abi::ArrayAccumulated) |
         If(Kind == Claimed || Kind == Renamed, abi::ArrayClaimed) |
         If(Ordered, abi::ArrayOrdered) |
         If(Merge == Merging::Scan, abi::ArrayScanned) |
         If(Merge == Merging::LastWrite, abi::ArrayStamped) |
         If(!FromSnapshot.empty(), abi::ArraySnapshot);
}

StringRef Privatization::name() const {
  switch (Kind) {
  case Disjoint:
    return "disjoint";
  case Private:
    return "private";
  case Accumulated:
    return Merge == Merging::Combine ? "accumulated"
           : Merge == Merging::Scan  ? "scanned"
                                     : "stamped";
  case Claimed:
    return AllowsEqualStores      ? "claimed by value"
           : FromSnapshot.empty() ? "claimed"
                                  : "claimed and renamed";
  case Marked:
    return "marked";
  case Renamed:
    return "renamed";
  }
  llvm_unreachable("unknown kind of privatization");
}

/// As a stack does, whose first element or two are all that is sure to be set.
static bool outgrowsFilling(Model &M, const Privatization &Priv) {
  unsigned Filled = 0;
  for (unsigned Each : Priv.Filling) {
    if (!M.Symbols->isInvariant(M.Accesses[Each].Offset))
      return false;
    Filled += M.Accesses[Each].Bytes;
  }
  return any_of(Priv.Straying, [&](unsigned Each) {
    const Access &Use = M.Accesses[Each];
    int64_t Step = (Use.Offset - Use.Offset.constantTerm()).content();
    return Use.Writes && Filled <= 2 * std::max<int64_t>(Use.Bytes, Step);
  });
}

std::optional<Privatization> offload::asPrivate(Model &M, const Statement &Body,
                                                unsigned Array) {
  if (std::optional<Privatization> Found = asFilled(M, Body, Array)) {
    std::optional<Privatization> Better;
    if (outgrowsFilling(M, *Found))
      Better = asStamped(M, Body, Array);
    return Better ? Better : Found;
  }
  if (std::optional<Privatization> Found = asRenamed(M, Body, Array))
    return Found;
  return asStamped(M, Body, Array);
}
