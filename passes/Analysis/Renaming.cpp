//===- Renaming.cpp - Reads of what a later iteration overwrites ----------===//
//
// If no write reaches a read, the read sees what the array held before the
// loop, and can go to a copy. That removes its anti-dependences:
//
//   for (i = 0; i + 1 < n; ++i) x[i] = x[i + 1] - x[i];
//   ->  old = copy of x;  for (...) x[i] = old[i + 1] - old[i];
//
//===----------------------------------------------------------------------===//

#include "Analysis/Dependences.h"
#include "Analysis/Privatization.h"

using namespace llvm;
using namespace offload;

std::optional<Privatization> offload::asRenamed(Model &M, const Statement &Body,
                                                unsigned Index) {
  constexpr size_t MostAccesses = 64;
  const Array &A = M.Arrays[Index];
  if (A.Table || A.Checked || !A.Read || A.Accesses.size() > MostAccesses)
    return std::nullopt;
  // The writes alone are the cheaper test, and the one that a time loop fails.
  Statement Rest = Body;
  erase_if(Rest.Accesses,
           [&](unsigned Each) { return !M.Accesses[Each].Writes; });
  if (!isEmpty(dependences(M, Rest, Index)))
    return std::nullopt;

  Privatization Result;
  Result.Kind = Privatization::Renamed;
  for (unsigned Each : A.Accesses) {
    if (M.Accesses[Each].Writes)
      continue;
    if (readsInitialValues(M, Body, Each)) {
      Result.FromSnapshot.push_back(Each);
      continue;
    }
    Rest.Accesses.push_back(Each);
    if (!isEmpty(dependences(M, Rest, Index)))
      return std::nullopt;
  }
  return Result;
}
