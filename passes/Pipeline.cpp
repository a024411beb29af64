//===- Pipeline.cpp - From markers to offloaded loops ---------------------===//
//
// For each function with regions: canonicalise it, so that loops are visible
// through calls; try each loop as a unit, from the outside in, because a larger
// unit means fewer guards and more freedom to reschedule; and last, when it is
// known which code stays on the host, make that code ask for its memory. The
// functions that the host code calls go through the same steps, as versions.
//
//===----------------------------------------------------------------------===//

#include "Pipeline.h"
#include "CodeGen/Host/Dispatch.h"
#include "CodeGen/Host/Explain.h"
#include "CodeGen/Host/Fusion.h"
#include "CodeGen/Host/Images.h"
#include "CodeGen/Host/LoopTimers.h"
#include "CodeGen/Host/Pacing.h"
#include "CodeGen/Host/Verdicts.h"
#include "CodeGen/Host/Watched.h"
#include "Mapping/Alternatives.h"
#include "Mapping/Printer.h"
#include "Mapping/Verifier.h"
#include "Region/Canonicalize.h"
#include "Region/Instrumentation.h"
#include "Region/KnownCalls.h"
#include "Region/LinkTime.h"
#include "Region/Markers.h"
#include "Region/OpenMP.h"
#include "Region/ParallelSort.h"
#include "Region/Regions.h"
#include "Region/Versions.h"
#include "Scratch/Extract.h"
#include "Scratch/KeptCalls.h"
#include "Support/Limits.h"
#include "Support/Math.h"
#include "Support/Source.h"
#include "Support/Variables.h"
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

/// A loop is tried once for itself, and again in the fallback versions, for
/// when a unit around it cannot run.
struct Attempt {
  unsigned Fallbacks = 0; ///< How many of those it is in.
  Plan::Goal Aim = Plan::Goal::Best;
};

constexpr unsigned MostFallbacks = 2;

/// What the functions that are offloaded together share.
struct Program {
  Program(ArrayRef<Function *> Holders, SourceMap Sources, Session &S,
          Runtime &RT, Stage Last);

  Session &S;
  Runtime &RT;
  Stage Last;
  Callees Called;
  CallTargets Targets;
};

class FunctionOffloader {
public:
  FunctionOffloader(Function &F, Program &Whole, HeldRemarks *Held = nullptr)
      : H(F, Whole.S, Whole.RT), Whole(Whole), Last(Whole.Last), Tell(F, Held) {
  }
  Fate run();

private:
  Expected<Unit> prepare(Loop &L, Attempt Try, bool SavesArguments = false);
  Fate offload(BasicBlock *Header, Attempt Try);
  Fate offloadChildren(BasicBlock *Header, Attempt Try);
  Fate offloadCalls(ArrayRef<BasicBlock *> Blocks, Attempt Try);
  Fate offloadInside(BasicBlock *Header, const Refusal &Why, Attempt Try);
  const Remarks *remarksFor(Attempt Try) const {
    return Try.Fallbacks ? nullptr : &Tell;
  }
  /// Whether the code is no fallback, and so worth further versions.
  bool isPrimary(Attempt Try) const {
    return !Try.Fallbacks && !Tell.areHeld();
  }
  Fate replace(BasicBlock *Header, Unit &U, Attempt Try);
  void addOptional(BasicBlock *Header, Unit &U, const LoopCopy &Otherwise);
  BasicBlock *addVersion(BasicBlock *Header, Plan::Goal Aim);
  void addFusedVersions(ArrayRef<BasicBlock *> Headers, Attempt Try);
  void pace(BasicBlock *Header, StringRef Reason, Attempt Try);
  Loop &loopAt(BasicBlock *Header);
  void print(Stage At, Loop &L, function_ref<void(raw_ostream &)> Write);

  HostFunction H;
  Program &Whole;
  Stage Last;
  Remarks Tell;
  DominatorTree Dominators;
  LoopInfo Loops;
  bool Stale = true;
  /// Refused loops, by header. Only the outermost loop of a serial nest is
  /// reported, so an entry is dropped when its parent loop is refused as well.
  SmallVector<std::pair<BasicBlock *, Verdict>, 0> Serial;
  LoopTimers Timers;
  /// Calls of a library whose loops need no further remark.
  SmallPtrSet<const DILocation *, 4> Explained;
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
  static const char *const Suffixes[] = {"scratch.ll", "model.txt", "plan.txt",
                                         "mapping.txt"};
  H.S.save(*H.F.getParent(),
           kernelName(H.F, Line, H.S.Units) + "." +
               Suffixes[unsigned(At) - unsigned(Stage::PrintScratch)],
           Write);
}

Expected<Unit> FunctionOffloader::prepare(Loop &L, Attempt Try,
                                          bool SavesArguments) {
  Unit U;
  ++H.S.Units;
  if (Error E = extractScratch(L, Dominators, H.S).moveInto(U.Copy))
    return E;
  U.Copy->SavesArguments = SavesArguments;
  U.Copy->MayCarry = Try.Aim == Plan::Goal::Gpu;
  bool HasKeptCalls = false;
  if (Error E = inlineKeptCalls(*U.Copy, Whole.Called).moveInto(HasKeptCalls))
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
  // A loop that only drives launches gains too little to be worth copies of its
  // callees' kernels, or the risk that a flag is on.
  if ((HasKeptCalls || U.Copy->Speculated.AssumesFlagsOff) &&
      !runsInParallel(*U.How))
    return refuse(Reason::SerialPieces);
  print(Stage::PrintPlan, L, [&](raw_ostream &OS) { U.How->print(OS); });
  print(Stage::PrintMapping, L,
        [&](raw_ostream &OS) { printMapping(*U.How, OS); });
  checkMapping(*U.How);
  if (Last == Stage::PrintKernels)
    outs() << *deviceModule(*U.How, H.F, U.Code);
  if (Last == Stage::All)
    if (Error E = compileImages(*U.How, H.F, remarksFor(Try)).moveInto(U.Code))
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
  paceLoop(H, loopAt(Header), Dominators, Loops, Reason, Try.Fallbacks);
  Stale = true;
}

/// Each fallback version compiles the nest once more.
static bool isWorthFallback(const Plan &P, Attempt Try) {
  constexpr size_t MostLoops = 12, MostInstructions = 3000;
  size_t Instructions = P.M.U.function().getInstructionCount();
  return Try.Fallbacks < MostFallbacks &&
         P.Costs.size() << Try.Fallbacks <= MostLoops &&
         Instructions << Try.Fallbacks <= MostInstructions &&
         (P.IfNarrow != Fallback::None || P.IfFailed != Fallback::None);
}

Fate FunctionOffloader::replace(BasicBlock *Header, Unit &U, Attempt Try) {
  const Plan &P = *U.How;
  std::optional<LoopCopy> Inner;
  InnerPolicy Policy;
  LoopBorder Border(loopAt(Header));
  if (isWorthFallback(P, Try))
    Inner = copyLoop(loopAt(Header));
  UnitSite Site =
      dispatch(H, loopAt(Header), *U.Copy, Inner, hasScalarResults(P));
  Site.Fallbacks = Try.Fallbacks;
  Site.IsShort = isShort(P);
  Stale = true;

  if (Inner) {
    size_t Before = Serial.size();
    Fate Other =
        P.IfNarrow == Fallback::SplitSums
            ? offload(Inner->Header, {MostFallbacks, Plan::Goal::SplitSums})
            : offloadChildren(Inner->Header, {Try.Fallbacks + 1});
    Policy.IfNarrow =
        P.IfNarrow != Fallback::None && Other.HasLongUnit && !Other.HasSerial;
    Policy.IfFailed = P.IfFailed != Fallback::None && Other.HasLongUnit;
    if (!Other.HasUnit)
      Serial.truncate(Before);
    else if (P.IfNarrow != Fallback::SplitSums &&
             (Policy.IfNarrow || Policy.IfFailed))
      pace(Inner->Header, "", {Try.Fallbacks + 1});
  }
  Site.Record = emitUnitEntry(*U.How, U.Code, Policy, H.RT, H.F);
  H.Units.push_back(Site);
  Timers.addUnit(Border, Site.Record);
  U.Copy->release();
  return {true, false, !Site.IsShort};
}

/// Tries the unit first. The code that it gives way to is offloaded, explained
/// and paced as if this were not there.
void FunctionOffloader::addOptional(BasicBlock *Header, Unit &U,
                                    const LoopCopy &Otherwise) {
  LoopBorder Border(loopAt(Header));
  UnitSite Site =
      dispatch(H, loopAt(Header), *U.Copy, Otherwise, hasScalarResults(*U.How));
  Site.IsShort = true;
  Site.Record = emitUnitEntry(*U.How, U.Code, {}, H.RT, H.F);
  H.Units.push_back(Site);
  Timers.addUnit(Border, Site.Record);
  U.Copy->release();
  Stale = true;
}

/// Gives the header of the loop that is left to offload.
BasicBlock *FunctionOffloader::addVersion(BasicBlock *Header, Plan::Goal Aim) {
  std::optional<Unit> U =
      expectedToStdOptional(prepare(loopAt(Header), {1, Aim}));
  if (!U || Last != Stage::All)
    return Header;
  Tell.note(loopAt(Header).getStartLoc(),
            Aim == Plan::Goal::Gpu ? "gpu-version" : "time-tiled",
            explainVersion(*U->How));
  LoopCopy Rest = copyLoop(loopAt(Header));
  addOptional(Header, *U, Rest);
  return Rest.Header;
}

void FunctionOffloader::addFusedVersions(ArrayRef<BasicBlock *> Headers,
                                         Attempt Try) {
  if (Headers.size() < 2 || !isPrimary(Try) || Last != Stage::All)
    return;
  SmallVector<SmallVector<BasicBlock *>, 0> Runs;
  {
    SmallVector<Loop *> Siblings;
    for (BasicBlock *Header : Headers)
      Siblings.push_back(&loopAt(Header));
    Evolution Of(H.F, Dominators, Loops);
    Runs = findFusable(Siblings, Of.SE);
  }
  for (ArrayRef<BasicBlock *> Run : Runs) {
    DebugLoc Where = loopAt(Run[0]).getStartLoc();
    Enclosure All(loopAt(Run[0]), loopAt(Run.back()));
    Stale = true;
    if (std::optional<Unit> U = expectedToStdOptional(
            prepare(loopAt(All.header()), {1, Plan::Goal::Fusion}))) {
      Tell.note(Where, "fused", explainFusion(*U->How));
      addOptional(All.header(), *U, All.original());
      All.keep();
    } else {
      All.discard();
    }
    Stale = true;
  }
}

Fate FunctionOffloader::offloadCalls(ArrayRef<BasicBlock *> Blocks,
                                     Attempt Try) {
  Fate All;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<CallBase>(&I);
      Fate One = Call ? Whole.Targets.prepare(*Call, remarksFor(Try)) : Fate();
      if (One.HasUnit && Last == Stage::All)
        H.addPacedCall(*Call, Try.Fallbacks, !One.HasLongUnit);
      All |= One;
    }
  return All;
}

Fate FunctionOffloader::offloadChildren(BasicBlock *Header, Attempt Try) {
  Loop &L = loopAt(Header);
  auto IsOwn = [&](BasicBlock *Block) { return Loops.getLoopFor(Block) == &L; };
  Fate All = offloadCalls(to_vector(make_filter_range(L.blocks(), IsOwn)), Try);
  auto HeaderOf = [](Loop *Child) { return Child->getHeader(); };
  auto Children = to_vector(map_range(L.getSubLoops(), HeaderOf));
  addFusedVersions(Children, Try);
  for (BasicBlock *Child : Children)
    All |= offload(Child, {Try.Fallbacks});
  return All;
}

Fate FunctionOffloader::offload(BasicBlock *Header, Attempt Try) {
  if (doesNothing(loopAt(Header)))
    return {};
  // As a unit it would have only as many work items as the team has threads.
  if (isOverThreads(loopAt(Header)))
    return offloadChildren(Header, Try);
  Expected<Unit> U = handleExpected(
      prepare(loopAt(Header), Try),
      [&] { return prepare(loopAt(Header), Try, /*SavesArguments=*/true); },
      [](std::unique_ptr<Refusal> Why) {
        return Why->Subject == limits::KernelArgumentsName
                   ? Error::success()
                   : Error(std::move(Why));
      });
  std::optional<Refusal> Refused;
  if (!U)
    Refused = Refusal::from(U.takeError());
  if (isPrimary(Try) && H.S.Opts.wantsDevices() &&
      wantsGpuVersion(loopAt(Header), Refused ? nullptr : U->How.get(),
                      Refused ? Refused->Why : Reason()))
    Header = addVersion(Header, Plan::Goal::Gpu);
  if (isPrimary(Try) && H.S.Opts.wants(HostTarget) && H.S.Opts.Optimizes &&
      !Refused && wantsTimeTiles(*U->How))
    Header = addVersion(Header, Plan::Goal::Threads);
  if (Refused)
    return offloadInside(Header, *Refused, Try);
  // The loops of the parallel sort, and the library's that stand by for it, are
  // one thing to the user.
  DebugLoc Where = loopAt(Header).getStartLoc();
  bool IsSort =
      isInLibrary(Where) &&
      (!Where.getCol() || Explained.contains(inUserCode(Where).get())) &&
      StringRef(libraryCallName(Where)).ends_with("sort");
  if (!Try.Fallbacks && !IsSort)
    explainPlan(*U->How, loopAt(Header), Tell);
  else if (!Try.Fallbacks && Explained.insert(inUserCode(Where).get()).second)
    Tell.offloaded(Where, "offloaded", explainSort());
  return Last == Stage::All ? replace(Header, *U, Try) : Fate{true, false};
}

Fate FunctionOffloader::offloadInside(BasicBlock *Header, const Refusal &Why,
                                      Attempt Try) {
  Loop &L = loopAt(Header);
  Verdict Refused(L, Why, steppingOf(L, Loops, Whole.Called));
  size_t Before = Serial.size();
  bool WasShared = wasShared(L);
  Fate Inside = offloadChildren(Header, Try);
  Inside.LosesThreads |= WasShared;
  Refused.conclude(Inside);
  if (const DILocation *Call = Refused.libraryCall();
      !Try.Fallbacks &&
      (!Call || Inside.HasUnit || Explained.insert(Call).second))
    Refused.tell(Tell);
  if (!Inside.HasUnit) {
    Serial.truncate(Before);
    Serial.push_back({Header, Refused});
  } else if (Last == Stage::All) {
    Timers.addRefused(LoopBorder(loopAt(Header)), Refused.describe(H));
    pace(Header, Refused.tag(), Try);
  }
  return Inside;
}

Fate FunctionOffloader::run() {
  Regions Found(H.F);
  Dominators.recalculate(H.F);
  Loops.analyze(Dominators);
  SmallVector<std::pair<BasicBlock *, SmallVector<Instruction *, 1>>> Outermost;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (Found.contains(*L) &&
        (L->isOutermost() || !Found.contains(*L->getParentLoop())))
      Outermost.push_back({L->getHeader(), Found.entersOf(L->getHeader())});

  Fate All;
  DenseMap<Instruction *, Fate> ByRegion;
  for (BasicBlock &Block : H.F) {
    Loop *Around = Loops.getLoopFor(&Block);
    if (!Found.contains(&Block) || (Around && Found.contains(*Around)))
      continue;
    Fate One = offloadCalls(&Block, {});
    if (One.HasUnit || One.Cause || One.Unseen || One.KeepsTeam)
      for (Instruction *Enter :
           Found.Enters.size() == 1
               ? SmallVector<Instruction *, 1>{Found.Enters[0]}
               : Found.entersOf(&Block))
        ByRegion[Enter] |= One;
    All |= One;
  }
  addFusedVersions(to_vector(make_first_range(Outermost)), {});
  for (auto &[Header, Enters] : Outermost) {
    Fate One = offload(Header, {});
    for (Instruction *Enter : Enters)
      ByRegion[Enter] |= One;
    All |= One;
  }
  if (Last != Stage::All)
    return All;
  for (Instruction *Enter : Found.Enters)
    if (!ByRegion[Enter].HasUnit && !isVersion(H.F))
      explainIdleRegion(*Enter, ByRegion[Enter], H.S.Opts, Tell);
  for (auto &[Header, Refused] : Serial)
    Timers.addRefused(LoopBorder(loopAt(Header)), Refused.describe(H));
  Timers.emit(H);
  markLastUnits(H);
  insertCoherence(H, Whole.Targets, &Tell);
  return All;
}

Program::Program(ArrayRef<Function *> Holders, SourceMap Sources, Session &S,
                 Runtime &RT, Stage Last)
    : S(S), RT(RT), Last(Last), Called(S, Holders, std::move(Sources)),
      Targets(Called, S, [this](Function &Version, HeldRemarks *Held) {
        return FunctionOffloader(Version, *this, Held).run();
      }) {}

/// Takes functions with markers through all stages up to Last.
static void offloadRegions(SmallVector<Function *> Holders, SourceMap Sources,
                           Session &S, Runtime &RT, Stage Last) {
  Module &M = RT.M;
  annotateLibrary(M);
  {
    Program Whole(Holders, std::move(Sources), S, RT, Last);
    erase_if(Holders, [&](Function *F) {
      if (Last != Stage::All || watchingTool(*F).empty())
        return !canonicalize(*F, Whole.Called, S);
      // Inlining or merging blocks would already falsify the tool's findings.
      ValueToValueMapTy Map;
      Function *Copy = CloneFunction(F, Map);
      if (canonicalize(*Copy, Whole.Called, S))
        leaveSerial(*F, *Copy, watchingTool(*F), S, RT);
      Copy->eraseFromParent();
      return true;
    });
    S.save(M, "canonical.ll", [&](raw_ostream &OS) { OS << M; });
    for (Function *F : Holders)
      if (Last == Stage::PrintRegions)
        Regions(*F).print(outs());
      else if (Last != Stage::Canonicalize)
        FunctionOffloader(*F, Whole).run();
  }
  for (Function &F : make_early_inc_range(M))
    if (F.isDeclaration() && F.use_empty() &&
        F.getName().starts_with("offload."))
      F.eraseFromParent();
  S.save(M, "host.ll", [&](raw_ostream &OS) { OS << M; });
}

PreservedAnalyses OffloadPass::run(Module &M, ModuleAnalysisManager &) {
  Options Opts = Options::fromCommandLine();
  bool MeetsLinker =
      Last == Stage::All && willMeetLinker(M, Opts, IsForLto && *IsForLto);
  if (!MeetsLinker && !usesOffload(M) &&
      none_of(M, [&](Function &F) { return isNamedRegion(F, Opts); }))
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
  if (MeetsLinker) {
    annotateLibrary(M);
    SmallVector<Function *> Deferred;
    erase_if(Holders, [&](Function *F) {
      if (!reachesOtherFiles(*F))
        return false;
      if (checkMarkers(*F, S))
        Deferred.push_back(F);
      return true;
    });
    prepareForLinker(M, Deferred, S.Opts);
  }
  if (!Holders.empty())
    offloadRegions(Holders, SourceMap(), S, RT, Last);
  dropDeclaredVariables(M);
  lowerSortSwitch(M);
  return PreservedAnalyses::none();
}

PreservedAnalyses OffloadLinkPass::run(Module &M,
                                       ModuleAnalysisManager &Analyses) {
  // The compiler has optimised these, and none of them is deleted here.
  SmallPtrSet<Function *, 32> Before;
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasOptNone())
      Before.insert(&F);
  {
    LinkedProgram Linked(M);
    Runtime RT(M);
    unsigned Units = 0;
    for (DeferredGroup &Group : Linked.Groups) {
      RemarkPrinter Printer(M.getContext(), Group.Remarks);
      Session S;
      S.Opts = Group.Opts;
      S.Units = Units;
      for (auto [F, Source] : Linked.Sources)
        if (!hadMarkers(*Source))
          S.Sources[F] = Source;
      offloadRegions(Group.Holders, Linked.Sources, S, RT, Stage::All);
      Units = S.Units;
    }
  }
  dropDeclaredVariables(M);
  lowerSortSwitch(M);
  auto &Functions =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  Functions.clear();
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasOptNone() && !Before.contains(&F))
      Simplification.run(F, Functions);
  return PreservedAnalyses::none();
}
