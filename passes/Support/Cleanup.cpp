//===- Cleanup.cpp - LLVM's own passes, run on one function ---------------===//

#include "Support/Cleanup.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Scalar/LowerExpectIntrinsic.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Scalar/TailRecursionElimination.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;
using namespace offload;

struct Cleanup::Managers {
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
};

Cleanup::Cleanup() : Analyses(std::make_unique<Managers>()) {
  Managers &A = *Analyses;
  A.Builder.registerModuleAnalyses(A.Modules);
  A.Builder.registerFunctionAnalyses(A.Functions);
  A.Builder.registerLoopAnalyses(A.Loops);
  A.Builder.crossRegisterProxies(A.Loops, A.Functions, A.CallGraph, A.Modules);
}

Cleanup::~Cleanup() = default;

template <class... Passes> void Cleanup::run(Function &F, Passes... P) {
  FunctionPassManager Manager;
  (Manager.addPass(std::move(P)), ...);
  Manager.run(F, Analyses->Functions);
  Analyses->Functions.clear();
}

void Cleanup::simplify(Function &F) {
  run(F, SROAPass(SROAOptions::ModifyCFG), EarlyCSEPass(/*UseMemorySSA=*/true),
      InstSimplifyPass(), ADCEPass(), SimplifyCFGPass());
}

void Cleanup::threadJumps(Function &F, int Threshold) {
  run(F, JumpThreadingPass(Threshold), SimplifyCFGPass());
}

void Cleanup::normalizeLoops(Function &F) {
  run(F, LoopSimplifyPass(), LCSSAPass());
}

void Cleanup::unrollMarkedLoops(Function &F) {
  run(F, createFunctionToLoopPassAdaptor(
             LoopFullUnrollPass(/*OptLevel=*/2, /*OnlyWhenForced=*/true)));
}

void Cleanup::dropHints(Function &F) {
  run(F, LowerExpectIntrinsicPass(), LowerConstantIntrinsicsPass());
}

void Cleanup::foldBranches(Function &F) {
  run(F, InstSimplifyPass());
  removeUnreachableBlocks(F);
}

void Cleanup::eliminateTailCalls(Function &F) { run(F, TailCallElimPass()); }

void Cleanup::scalarize(Function &F) {
  ScalarizerPassOptions Everything;
  Everything.ScalarizeLoadStore = true;
  Everything.ScalarizeVariableInsertExtract = true;
  run(F, ScalarizerPass(Everything));
}

void Cleanup::lowerSwitches(Function &F) { run(F, LowerSwitchPass()); }

void Cleanup::removeDeadCode(Function &F) { run(F, ADCEPass()); }
