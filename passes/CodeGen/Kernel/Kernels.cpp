//===- Kernels.cpp - Target-neutral kernels from a plan -------------------===//

#include "CodeGen/Kernel/Kernels.h"
#include "CodeGen/Kernel/Folds.h"
#include "CodeGen/Kernel/Walker.h"

using namespace llvm;
using namespace offload;

/// Threads or groups on an axis that no band uses would repeat the work.
static void retireSurplus(Entry &E) {
  std::array<bool, 3> IsUsed = {false, E.For == Flavor::Host,
                                E.For == Flavor::Host};
  forEach<Band>(E.V.Root, [&](const Band &Loop, auto &) {
    IsUsed[Loop.Axis] |= is_contained(
        {Binding::Grid, Binding::Workgroup, Binding::Chunk}, Loop.Bind);
  });
  for (auto [Axis, Used] : enumerate(IsUsed))
    if (!Used)
      E.returnUnless(E.B.CreateIsNull(E.V.hasGroups() ? E.groupIndex(Axis)
                                                      : E.threadIndex(Axis)));
}

static void emitVariant(Entry &E) {
  if (E.K.reduction())
    return emitFold(E);
  retireSurplus(E);
  States None(E);
  BodyEmitter Body(E, None, /*IsCounting=*/false);
  Walker(E, Body).walk(E.V.Root, Position(E));
}

void offload::noteUsedSteps(Kernel &K, ArrayRef<WeakTrackingVH> Steps) {
  for (auto [Index, Step] : enumerate(Steps))
    if (Step && !Step->use_empty())
      K.UsedSteps |= uint64_t(1) << Index;
}

static Entries generateKernel(Plan &P, Kernel &K, Module &Into, Flavor For,
                              const std::string &Name) {
  auto Define = [&](const Variant &V, const Twine &Suffix,
                    function_ref<void(Entry &)> Emit) {
    Entry E(P, K, V, Into, Name + Suffix);
    Emit(E);
    E.B.CreateRetVoid();
    P.M.U.S.Passes.simplify(*E.F);
    noteUsedSteps(K, E.Steps);
    return E.F;
  };
  const Variant &Plain =
      *find_if(K.Variants, [&](const Variant &V) { return V.For == For; });
  Entries Own(abi::NumEntries + K.Variants.size());
  Own[abi::EntryMain] = Define(Plain, "", emitVariant);
  for (auto [Index, V] : enumerate(K.Variants))
    if (V.For == For)
      Own[abi::NumEntries + Index] = &V == &Plain
                                         ? Own[abi::EntryMain]
                                         : Define(V, "_" + V.Name, emitVariant);
  if (P.stateWords() && !K.Grid.empty())
    Own[abi::EntryCombine] = Define(
        Plain, "_combine", [](Entry &E) { States(E).combineLevel(false); });
  if (P.M.isScan()) {
    Own[abi::EntryCount] = Define(Plain, "_count", emitCounts);
    Own[abi::EntrySum] =
        Define(Plain, "_sum", [](Entry &E) { States(E).combineLevel(true); });
    Own[abi::EntrySpread] =
        Define(Plain, "_spread", [](Entry &E) { States(E).spreadLevel(); });
  }
  if (any_of(P.Privatizations, [](Privatization &S) {
        return S.Kind == Privatization::Accumulated;
      }))
    Own[abi::EntryMerge] = Define(
        Plain, "_merge", [](Entry &E) { AccessEmitter(E).mergeReplicas(); });
  return Own;
}

SmallVector<Entries, 0> offload::generateKernels(Plan &P, Module &Into,
                                                 Flavor For, StringRef Prefix) {
  SmallVector<Entries, 0> Result;
  for (auto [Index, K] : enumerate(P.Kernels))
    Result.push_back(generateKernel(
        P, *K, Into, For,
        Prefix.str() +
            (P.Kernels.size() > 1 ? "_k" + std::to_string(Index) : "")));
  return Result;
}
