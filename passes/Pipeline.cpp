//===- Pipeline.cpp - From markers to offloaded loops ---------------------===//
//
// For each function with regions: canonicalise it, so that loops are visible
// through calls; try each loop as a unit, from the outside in, because a larger
// unit means fewer guards and more freedom to reschedule; and last, when it is
// known which code stays on the host, make that code ask for its memory.
//
//===----------------------------------------------------------------------===//

#include "Pipeline.h"
#include "CodeGen/Host/Dispatch.h"
#include "CodeGen/Host/Explain.h"
#include "CodeGen/Host/Images.h"
#include "CodeGen/Host/Pacing.h"
#include "CodeGen/Host/Watched.h"
#include "Region/Canonicalize.h"
#include "Region/Instrumentation.h"
#include "Region/Markers.h"
#include "Region/Regions.h"
#include "Scratch/Extract.h"
#include "Support/Math.h"
#include "Support/Source.h"
#include "Transforms/Transforms.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace offload;

namespace {

/// A nest that is ready to be replaced.
struct Unit {
  std::unique_ptr<Scratch> Copy;
  std::unique_ptr<Model> Facts;
  std::unique_ptr<Plan> How;
  Images Code;
};

/// What became of a loop and those inside it.
struct Fate {
  bool HasUnit = false;
  bool HasSerial = false;
  bool HasLongUnit = false; ///< Not all of its units are UnitSite::IsShort.
};

/// A loop is tried once for itself, and again in the copies that stand by for
/// when a unit around it cannot run.
struct Attempt {
  unsigned Standby = 0; ///< How many such copies it is in.
  Plan::Goal Aim = Plan::Goal::Best;
};

class FunctionOffloader {
public:
  FunctionOffloader(Function &F, Session &S, Runtime &RT, Stage Last)
      : H(F, S, RT), Last(Last), Tell(F) {}
  void run();

private:
  Expected<Unit> prepare(Loop &L, Attempt Try);
  Fate offload(BasicBlock *Header, Attempt Try);
  Fate offloadChildren(BasicBlock *Header, Attempt Try);
  Fate replace(BasicBlock *Header, Unit &U, Attempt Try);
  void pace(BasicBlock *Header, StringRef Reason, Attempt Try);
  Loop &loopAt(BasicBlock *Header);
  void print(Stage At, Loop &L, function_ref<void(raw_ostream &)> Write);

  HostFunction H;
  Stage Last;
  Remarks Tell;
  DominatorTree Dominators;
  LoopInfo Loops;
  bool Stale = true;
  /// Why loops are serial, until it is known that no loop around them is too.
  SmallVector<std::pair<BasicBlock *, Refusal>> Serial;
};

} // namespace

Loop &FunctionOffloader::loopAt(BasicBlock *Header) {
  if (std::exchange(Stale, false)) {
    H.S.Passes.normalizeLoops(H.F);
    Dominators.recalculate(H.F);
    Loops.releaseMemory();
    Loops.analyze(Dominators);
  }
  return *Loops.getLoopFor(Header);
}

void FunctionOffloader::print(Stage At, Loop &L,
                              function_ref<void(raw_ostream &)> Write) {
  unsigned Line = sourceLine(L.getStartLoc(), H.F).Line;
  if (At == Last) {
    outs() << "loop at line " << Line << " in " << sourceName(H.F) << ":\n";
    Write(outs());
  }
  static const char *const Suffixes[] = {"scratch.ll", "model.txt", "plan.txt"};
  H.S.save(*H.F.getParent(),
           kernelName(H.F, Line, H.S.Units) + "." +
               Suffixes[unsigned(At) - unsigned(Stage::PrintScratch)],
           Write);
}

Expected<Unit> FunctionOffloader::prepare(Loop &L, Attempt Try) {
  Unit U;
  ++H.S.Units;
  if (Error E = extractScratch(L, Dominators, H.S).moveInto(U.Copy))
    return E;
  if (Error E = prepareScratch(*U.Copy))
    return E;
  print(Stage::PrintScratch, L,
        [&](raw_ostream &OS) { OS << U.Copy->function(); });
  if (Error E = Model::build(*U.Copy).moveInto(U.Facts))
    return E;
  print(Stage::PrintModel, L, [&](raw_ostream &OS) { U.Facts->print(OS); });
  if (Error E = Plan::build(*U.Facts, Try.Aim).moveInto(U.How))
    return E;
  print(Stage::PrintPlan, L, [&](raw_ostream &OS) { U.How->print(OS); });
  if (Last == Stage::PrintKernels)
    outs() << *deviceModule(*U.How, H.F, U.Code);
  if (Last == Stage::All)
    if (Error E = compileImages(*U.How, H.F, Try.Standby ? nullptr : &Tell)
                      .moveInto(U.Code))
      return E;
  return U;
}

/// Whether the nest has a few iterations in all, as one over x, y and z has.
static bool isShort(const Plan &P) {
  constexpr int64_t FewIterations = 16;
  int64_t Iterations = 1;
  return all_of(P.Costs, [&](const LoopCost &Cost) {
    std::optional<int64_t> Last =
        Cost.LastCount.is_null() ? std::nullopt : constantValue(Cost.LastCount);
    return Last && *Last < FewIterations &&
           (Iterations *= *Last + 1) <= FewIterations;
  });
}

void FunctionOffloader::pace(BasicBlock *Header, StringRef Reason,
                             Attempt Try) {
  if (Last != Stage::All)
    return;
  paceLoop(H, loopAt(Header), Dominators, Loops, Reason, Try.Standby);
  Stale = true;
}

Fate FunctionOffloader::replace(BasicBlock *Header, Unit &U, Attempt Try) {
  constexpr unsigned MostStandbys = 2;
  const Plan &P = *U.How;
  std::optional<LoopCopy> Inner;
  InnerPolicy Policy;
  constexpr size_t MostLoopsForStandby = 12;
  if (Try.Standby < MostStandbys &&
      P.Costs.size() << Try.Standby <= MostLoopsForStandby &&
      (P.InnerIfNarrow || P.SplitIfNarrow || P.InnerIfFailed))
    Inner = copyLoop(loopAt(Header));
  UnitSite Site =
      dispatch(H, loopAt(Header), *U.Copy, Inner, hasScalarResults(P));
  Site.Standby = Try.Standby;
  Site.IsShort = isShort(P);
  Stale = true;

  if (Inner) {
    size_t Before = Serial.size();
    Fate Other =
        P.SplitIfNarrow
            ? offload(Inner->Header, {MostStandbys, Plan::Goal::SplitSums})
            : offloadChildren(Inner->Header, {Try.Standby + 1});
    Policy.IfNarrow = (P.InnerIfNarrow || P.SplitIfNarrow) &&
                      Other.HasLongUnit && !Other.HasSerial;
    Policy.IfFailed = P.InnerIfFailed && Other.HasLongUnit;
    if (!Other.HasUnit)
      Serial.truncate(Before);
    else if (!P.SplitIfNarrow && (Policy.IfNarrow || Policy.IfFailed))
      pace(Inner->Header, "", {Try.Standby + 1});
  }
  Site.Record = emitUnitEntry(*U.How, U.Code, Policy, H.RT, H.F);
  H.Units.push_back(Site);
  U.Copy->release();
  return {true, false, !Site.IsShort};
}

Fate FunctionOffloader::offloadChildren(BasicBlock *Header, Attempt Try) {
  Fate All;
  auto HeaderOf = [](Loop *L) { return L->getHeader(); };
  for (BasicBlock *Child :
       to_vector(map_range(loopAt(Header).getSubLoops(), HeaderOf))) {
    Fate One = offload(Child, {Try.Standby});
    All = {All.HasUnit || One.HasUnit, All.HasSerial || One.HasSerial,
           All.HasLongUnit || One.HasLongUnit};
  }
  return All;
}

Fate FunctionOffloader::offload(BasicBlock *Header, Attempt Try) {
  if (doesNothing(loopAt(Header)))
    return {};
  DebugLoc Where = loopAt(Header).getStartLoc();
  Expected<Unit> U = prepare(loopAt(Header), Try);
  if (U) {
    if (!Try.Standby)
      explainPlan(*U->How, loopAt(Header), Tell);
    return Last == Stage::All ? replace(Header, *U, Try) : Fate{true, false};
  }

  Refusal Why = Refusal::from(U.takeError());
  size_t Before = Serial.size();
  Fate Inside = offloadChildren(Header, Try);
  if (!Try.Standby)
    Inside.HasUnit ? Tell.drives(Where, Why) : Tell.refused(Where, Why);
  if (Inside.HasUnit) {
    pace(Header, Why.tag(), Try);
    return Inside;
  }
  Serial.truncate(Before);
  Serial.push_back({Header, Why});
  return {false, true};
}

void FunctionOffloader::run() {
  Regions Found(H.F);
  Dominators.recalculate(H.F);
  Loops.analyze(Dominators);
  SmallVector<std::pair<BasicBlock *, SmallVector<Instruction *, 1>>> Outermost;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (Found.contains(*L) &&
        (L->isOutermost() || !Found.contains(*L->getParentLoop())))
      Outermost.push_back({L->getHeader(), Found.entersOf(L->getHeader())});

  SmallPtrSet<Instruction *, 4> Useful;
  for (auto &[Header, Enters] : Outermost)
    if (offload(Header, {}).HasUnit)
      Useful.insert(Enters.begin(), Enters.end());
  if (Last != Stage::All)
    return;
  for (Instruction *Enter : Found.Enters)
    if (!Useful.contains(Enter))
      Tell.warning(Enter->getDebugLoc(),
                   "nothing in this region could be offloaded; "
                   "-Rpass-missed=offload says why");
  for (auto &[Header, Why] : Serial) {
    Loop &L = loopAt(Header);
    IRBuilder<> B(
        L.getLoopPreheader()
            ? L.getLoopPreheader()->getTerminator()
            : Dominators[Header]->getIDom()->getBlock()->getTerminator());
    H.RT.call(B, "serial_loop",
              {H.Frame, H.RT.site(L.getStartLoc(), H.F, Why.tag())});
  }
  markLastUnits(H);
  insertCoherence(H);
}

PreservedAnalyses OffloadPass::run(Module &M, ModuleAnalysisManager &) {
  if (!usesOffload(M))
    return PreservedAnalyses::all();

  Runtime RT(M);
  if (Last == Stage::All)
    redirectControls(RT);
  Session S;
  S.Opts.Optimizes = Optimizes;
  if (Error E = checkTargets(S.Opts)) {
    M.getContext().emitError(toString(std::move(E)));
    return PreservedAnalyses::none();
  }
  SmallVector<Function *> Holders = exposeMarkers(M, S);
  SmallVector<std::tuple<Function *, Function *, bool>> Watched;
  {
    // All at once, so that each is inlined into the others as it was written.
    Canonicalizer Simplifier(S);
    erase_if(Holders, [&](Function *F) {
      if (Last != Stage::All || watchingTool(*F).empty())
        return !Simplifier.run(*F);
      // Inlining or merging blocks would already falsify the tool's findings.
      ValueToValueMapTy Map;
      Function *Copy = CloneFunction(F, Map);
      Watched.push_back({F, Copy, Simplifier.run(*Copy)});
      return true;
    });
  }
  for (auto [F, Copy, IsPaired] : Watched) {
    if (IsPaired)
      leaveSerial(*F, *Copy, watchingTool(*F), S, RT);
    Copy->eraseFromParent();
  }
  S.save(M, "canonical.ll", [&](raw_ostream &OS) { OS << M; });
  for (Function *F : Holders)
    if (Last == Stage::PrintRegions)
      Regions(*F).print(outs());
    else if (Last != Stage::Canonicalize)
      FunctionOffloader(*F, S, RT, Last).run();

  for (Function &F : make_early_inc_range(M))
    if (F.isDeclaration() && F.use_empty() &&
        F.getName().starts_with("offload."))
      F.eraseFromParent();
  S.save(M, "host.ll", [&](raw_ostream &OS) { OS << M; });
  return PreservedAnalyses::none();
}
