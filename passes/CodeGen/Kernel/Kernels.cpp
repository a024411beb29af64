//===- Kernels.cpp - Target-neutral kernels from a plan -------------------===//

#include "CodeGen/Kernel/Kernels.h"
#include "CodeGen/Kernel/Blocks.h"
#include "CodeGen/Kernel/Tiles.h"
#include "CodeGen/Kernel/Traversal.h"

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

static void emitReduction(Entry &E, bool IsCounting) {
  IRBuilder<> &B = E.B;
  E.returnUnless(B.CreateICmpULT(E.Thread, E.Control.Threads));
  States Reductions(E);
  States::State Start = Reductions.identity();
  bool IsScan = E.P.M.isScan();
  if (IsScan && !IsCounting)
    Start = Reductions.mix(Reductions.load(E.Control.Out, E.Thread), Start);
  Reductions.setCurrent(Reductions.initial(
      B.CreateIsNull(B.CreateOr(E.Thread, E.Control.First)), Start));
  if (E.P.reducesOutOfOrder())
    E.Emit.when(B.CreateICmpULT(E.Thread, E.Control.Count), [&] {
      Reductions.setCurrent(Reductions.load(E.Control.Out, E.Thread));
    });

  BodyEmitter Body(E, Reductions, IsCounting);
  Body.Finish = E.Emit.newBlock();
  Traversal Walk(E, Body);
  if (E.For == Flavor::Host || IsScan)
    Walk.contiguous(E.Control.Threads);
  else
    Walk.interleaved(E.Control.Threads);
  B.CreateBr(Body.Finish);
  B.SetInsertPoint(Body.Finish);
  Reductions.store(Reductions.current(), E.Control.Out, E.Thread);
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
    Define(abi::EntryMain, "", [&](Entry &E) {
      P.Reduces ? emitReduction(E, false) : emitPlain(E);
    });
    if (const TilePlan *Tile = K.Tile ? &*K.Tile : nullptr;
        Tile && For == Flavor::Device)
      Define(abi::EntryTiled, "_tiled", [&](Entry &E) { emitTiled(E, *Tile); });
    if (stateWords(P))
      Define(abi::EntryCombine, "_combine",
             [](Entry &E) { States(E).combineLevel(false); });
    if (P.M.isScan()) {
      Define(abi::EntryCount, "_count",
             [](Entry &E) { emitReduction(E, true); });
      Define(abi::EntrySum, "_sum",
             [](Entry &E) { States(E).combineLevel(true); });
      Define(abi::EntrySpread, "_spread",
             [](Entry &E) { States(E).spreadLevel(); });
    }
    if (any_of(P.Privatizations, [](Privatization &S) {
          return S.Kind == Privatization::Accumulated;
        }))
      Define(abi::EntryMerge, "_merge",
             [](Entry &E) { AccessEmitter(E).mergeReplicas(); });
  }
  return Result;
}
