//===- Kernels.cpp - Target-neutral kernels from a plan -------------------===//

#include "Kernel/Kernels.h"
#include "Kernel/Blocks.h"
#include "Kernel/Tiles.h"
#include "Kernel/Traversal.h"

using namespace llvm;
using namespace offload;

static void emitPlain(Entry &E) {
  States None(E);
  BodyEmitter Body(E, None, /*IsCounting=*/false);
  Traversal Walk(E, Body);
  if (E.K.Grid.empty())
    E.returnUnless(E.B.CreateIsNull(E.Thread));
  // Threads beside the grid's own axes would repeat its work.
  if (E.For == Flavor::Device)
    for (unsigned Axis = std::max<size_t>(E.K.Grid.size(), 1); Axis < 3; ++Axis)
      E.returnUnless(E.B.CreateIsNull(E.threadIndex(Axis)));
  if (E.For == Flavor::Host && !E.K.Grid.empty())
    Walk.contiguous(E.threadCount());
  else if (E.K.Block)
    walkBlocks(E, Body, *E.K.Block);
  else
    Walk.overGrid();
}

static void emitTiled(Entry &E, const TilePlan &Tile) {
  States None(E);
  BodyEmitter Body(E, None, /*IsCounting=*/false);
  walkTiles(E, Body, Tile);
}

static void emitFold(Entry &E, bool IsCounting) {
  IRBuilder<> &B = E.B;
  E.returnUnless(B.CreateICmpULT(E.Thread, E.Control.Threads));
  States Folds(E);
  States::State Start = Folds.identity();
  bool IsScan = E.P.M.isScan();
  if (IsScan && !IsCounting)
    Start = Folds.mix(Folds.load(E.Control.Out, E.Thread), Start);
  Folds.setCurrent(Folds.initial(
      B.CreateIsNull(B.CreateOr(E.Thread, E.Control.First)), Start));
  if (E.P.foldsOutOfOrder())
    E.Emit.when(B.CreateICmpULT(E.Thread, E.Control.Count),
                [&] { Folds.setCurrent(Folds.load(E.Control.Out, E.Thread)); });

  BodyEmitter Body(E, Folds, IsCounting);
  Body.Finish = E.Emit.newBlock();
  Traversal Walk(E, Body);
  if (E.For == Flavor::Host || IsScan)
    Walk.contiguous(E.Control.Threads);
  else
    Walk.interleaved(E.Control.Threads);
  B.CreateBr(Body.Finish);
  B.SetInsertPoint(Body.Finish);
  Folds.store(Folds.current(), E.Control.Out, E.Thread);
}

void offload::noteUsedSteps(KernelPlan &K, ArrayRef<WeakTrackingVH> Steps) {
  for (auto [Index, Step] : enumerate(Steps))
    if (Step && !Step->use_empty())
      K.UsedSteps |= uint64_t(1) << Index;
}

SmallVector<Entries, 0> offload::generateKernels(Plan &P, Module &Into,
                                                 Flavor For, StringRef Prefix) {
  SmallVector<Entries, 0> Result;
  for (KernelPlan &K : P.Kernels) {
    std::string Name = Prefix.str();
    if (P.Kernels.size() > 1)
      Name += "_k" + std::to_string(Result.size());
    Entries &Own = Result.emplace_back();
    Own.fill(nullptr);
    auto Define = [&](abi::Entry Which, StringRef Suffix,
                      function_ref<void(Entry &)> Emit) {
      Entry E(P, K, Into, For, Name + Suffix);
      Emit(E);
      E.B.CreateRetVoid();
      P.M.U.S.Passes.simplify(*E.F);
      noteUsedSteps(K, E.Steps);
      Own[Which] = E.F;
    };
    Define(abi::EntryMain, "",
           [&](Entry &E) { P.Folds ? emitFold(E, false) : emitPlain(E); });
    if (const TilePlan *Tile = K.Tile ? &*K.Tile : nullptr;
        Tile && For == Flavor::Device)
      Define(abi::EntryTiled, "_tiled", [&](Entry &E) { emitTiled(E, *Tile); });
    if (stateWords(P))
      Define(abi::EntryCombine, "_combine",
             [](Entry &E) { States(E).combineLevel(false); });
    if (P.M.isScan()) {
      Define(abi::EntryCount, "_count", [](Entry &E) { emitFold(E, true); });
      Define(abi::EntrySum, "_sum",
             [](Entry &E) { States(E).combineLevel(true); });
      Define(abi::EntrySpread, "_spread",
             [](Entry &E) { States(E).spreadLevel(); });
    }
    if (any_of(P.Shares,
               [](Sharing &S) { return S.Kind == Sharing::Accumulated; }))
      Define(abi::EntryMerge, "_merge",
             [](Entry &E) { AccessEmitter(E).mergeReplicas(); });
  }
  return Result;
}
