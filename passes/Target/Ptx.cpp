//===- Ptx.cpp - Kernels for NVIDIA GPUs ----------------------------------===//

#include "CodeGen/Kernel/Kernels.h"
#include "Support/Compat.h"
#include "Support/Math.h"
#include "Target/Backend.h"
#include "Target/Pipelining.h"
#include "Target/Targets.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace offload;

/// The oldest that has everything used, so that old drivers accept it too.
static constexpr StringLiteral Processor = "sm_70", PtxVersion = "+ptx63";

static Value *lowerShuffle(IRBuilder<> &B, Value *Own, Value *Lane) {
  auto Half = [&](Value *Bits) {
    return B.CreateIntrinsic(B.getInt32Ty(), Intrinsic::nvvm_shfl_sync_idx_i32,
                             {B.getInt32(-1),
                              B.CreateTrunc(Bits, B.getInt32Ty()), Lane,
                              B.getInt32(neutral::Subgroup - 1)});
  };
  if (Own->getType()->isIntegerTy(32))
    return Half(Own);
  Value *Low = B.CreateZExt(Half(Own), Own->getType());
  Value *High = B.CreateZExt(Half(B.CreateLShr(Own, 32)), Own->getType());
  return B.CreateOr(Low, B.CreateShl(High, 32));
}

/// Groups draw tickets from a counter of the kernel's own, which the last draw
/// sets back to zero. A device runs our kernels one at a time.
static Value *lowerLastGroup(IRBuilder<> &B, Value *Groups) {
  Function &F = *B.GetInsertBlock()->getParent();
  auto *Tickets = new GlobalVariable(
      *F.getParent(), B.getInt32Ty(), /*isConstant=*/false,
      GlobalValue::InternalLinkage, B.getInt32(0), F.getName() + "_tickets",
      nullptr, GlobalValue::NotThreadLocal, neutral::GlobalSpace);
  Value *Last = B.CreateSub(Groups, B.getInt32(1));
  Value *Ticket = B.CreateCall(
      InlineAsm::get(
          FunctionType::get(B.getInt32Ty(),
                            {Tickets->getType(), Last->getType()}, false),
          "membar.gl;\n\tatom.global.inc.u32 $0, [$1], $2;\n\tmembar.gl;",
          "=r,l,r,~{memory}", /*hasSideEffects=*/true),
      {Tickets, Last});
  return B.CreateICmpEQ(Ticket, Last);
}

static Value *lowerCallForPtx(IRBuilder<> &B, CallInst &Call) {
  Function *Callee = Call.getCalledFunction();
  SmallVector<Value *, 3> Arguments(Call.args());
  if (std::optional<StringRef> Name = neutralMathName(*Callee))
    return callPure(
        B, "__nv_" + *Name + (Arguments[0]->getType()->isFloatTy() ? "f" : ""),
        Call.getType(), Arguments);
  if (Callee->getName() == neutral::Barrier)
    return B.CreateCall(Call.getModule()->getOrInsertFunction(
                            PtxBarrier, B.getVoidTy(), B.getInt32Ty()),
                        B.getInt32(0));
  if (Callee->getName() == neutral::Shuffle32 ||
      Callee->getName() == neutral::Shuffle64)
    return lowerShuffle(B, Arguments[0], Arguments[1]);
  if (Callee->getName() == neutral::IsLastGroup)
    return lowerLastGroup(B, Arguments[0]);
  auto Axis = [&] {
    return "xyz"[cast<ConstantInt>(Arguments[0])->getZExtValue()];
  };
  auto Register = [&](StringRef Name) {
    return B.CreateZExt(
        callPure(B, "llvm.nvvm.read.ptx.sreg." + Name + "." + Twine(Axis()),
                 B.getInt32Ty(), {}),
        B.getInt64Ty());
  };
  if (Callee->getName() == neutral::GroupIndex)
    return Register("ctaid");
  if (Callee->getName() == neutral::GroupCount)
    return Register("nctaid");
  if (Callee->getName() == neutral::GroupSize)
    return Register("ntid");
  if (Callee->getName() == neutral::PlaceInGroup)
    return B.CreateZExt(
        B.CreateCall(InlineAsm::get(
            FunctionType::get(B.getInt32Ty(), false),
            std::string("mov.u32 $0, %tid.") + Axis() + ";", "=r",
            /*hasSideEffects=*/true)),
        B.getInt64Ty());
  bool IsIndex = Callee->getName() == neutral::ThreadIndex;
  if (!IsIndex && Callee->getName() != neutral::ThreadCount)
    return nullptr;
  Value *Groups = Register(IsIndex ? "ctaid" : "nctaid");
  Value *Threads = B.CreateNUWMul(Groups, Register("ntid"));
  return IsIndex ? B.CreateNUWAdd(Threads, Register("tid")) : Threads;
}

/// libdevice asks __nvvm_reflect how exact it should be. LLVM answers zero to
/// the questions that it does not know, which selects approximate instructions.
static Value *answerReflect(IRBuilder<> &B, CallInst &Call) {
  Function *Callee = Call.getCalledFunction();
  StringRef Question;
  if (!Callee ||
      !is_contained({"__nvvm_reflect", "llvm.nvvm.reflect"},
                    Callee->getName()) ||
      !getConstantStringInfo(Call.getArgOperand(0)->stripPointerCasts(),
                             Question))
    return nullptr;
  if (Question.starts_with("__CUDA_PREC_"))
    return B.getInt32(1);
  return Question == "__CUDA_FTZ" ? B.getInt32(0) : nullptr;
}

Error offload::linkLibdevice(Module &M, const Options &Opts) {
  auto Needed =
      find_if(M, [](Function &F) { return F.getName().starts_with("__nv_"); });
  if (Needed == M.end())
    return Error::success();
  SMDiagnostic Problem;
  std::unique_ptr<Module> Library;
  if (!Opts.Libdevice.empty())
    Library = getLazyIRFileModule(Opts.Libdevice, Problem, M.getContext());
  if (!Library)
    return createStringError("it calls " + Needed->getName().drop_front(5) +
                             ", which needs libdevice.10.bc from the CUDA "
                             "toolkit; name that file with "
                             "-offload-libdevice");
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded))
    return createStringError("cannot link " + Opts.Libdevice);
  for (GlobalValue &Symbol : M.global_values()) {
    auto *F = dyn_cast<Function>(&Symbol);
    if (Symbol.isDeclaration() && Symbol.getName().starts_with("__nv_"))
      return createStringError("libdevice lacks " + Symbol.getName());
    if (!Symbol.isDeclaration() && !Symbol.hasAppendingLinkage() &&
        (!F || F->getCallingConv() != CallingConv::PTX_Kernel))
      Symbol.setLinkage(GlobalValue::InternalLinkage);
  }
  replaceCalls(M, answerReflect);
  return Error::success();
}

static void optimize(Module &M, TargetMachine &Machine) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
  PipelineTuningOptions Tuning;
  Tuning.LoopVectorization = Tuning.SLPVectorization = false;
  PassBuilder Builder(&Machine, Tuning);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(CallGraph);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, CallGraph, Modules);
  for (Function &F : M)
    if (F.getCallingConv() == CallingConv::PTX_Kernel)
      requestUnrolling(F);
  Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(M, Modules);
  for (Function &F : M)
    hoistLoads(F, Functions);
}

Expected<std::string> offload::emitPtx(Module &M, const Options &Opts) {
  // Only what the source allows is fused, as on a host with such instructions.
  TargetOptions Rounding;
  Rounding.AllowFPOpFusion =
      Opts.StrictFp ? FPOpFusion::Strict : FPOpFusion::Standard;
  auto Machine =
      selectTarget(M, "nvptx64-nvidia-cuda", Processor, PtxVersion, Rounding);
  if (!Machine)
    return Machine.takeError();
  for (Function &F : M)
    if (!F.isDeclaration())
      F.setCallingConv(CallingConv::PTX_Kernel);
  replaceCalls(M, lowerCallForPtx);
  if (Error E = linkLibdevice(M, Opts))
    return E;
  optimize(M, **Machine);
  // ptxas can predicate a chain of tests, but not an indirect branch.
  for (Function &F : M)
    F.addFnAttr("no-jump-tables", "true");
  return generateCode(M, **Machine, CodeGenFileType::AssemblyFile);
}
