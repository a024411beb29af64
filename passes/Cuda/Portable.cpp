//===- Portable.cpp - CUDA kernels as SPIR-V ------------------------------===//
//
// SPIR-V 1.2 has no warps and no generic pointers, and OpenCL allows neither
// recursion nor calls through pointers. So each kernel becomes one function of
// scalar operations. As for loops, the driver does the optimising.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Kernel/Kernels.h"
#include "Cuda/DeviceCode.h"
#include "Support/Math.h"
#include "Target/Backend.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace offload;
using namespace offload::cuda;

static constexpr StringLiteral Simplify =
    "function(lower-expect,lower-constant-intrinsics,sroa,early-cse<memssa>,"
    "sccp,instsimplify,adce,simplifycfg)";

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

/// OpenCL's name for a function of libdevice or a math intrinsic, if it has
/// one.
static StringRef openClName(const CallInst &Call) {
  static constexpr StringLiteral Names =
      "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh "
      "cospi "
      "erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod hypot "
      "ldexp lgamma log log10 log1p log2 logb pow remainder rint round rsqrt "
      "sin "
      "sinh sinpi sqrt tan tanh tgamma trunc";
  StringRef Name = Call.getCalledFunction()->getName();
  if (Name.consume_front("__nv_")) {
    Name.consume_front("fast_");
    Name = Name.drop_back(Call.getType()->isFloatTy());
  } else if (Name.consume_front("llvm.")) {
    Name = Name.split('.').first;
    Name = StringSwitch<StringRef>(Name)
               .Case("minnum", "fmin")
               .Case("maxnum", "fmax")
               .Case("nearbyint", "rint")
               .Case("roundeven", "rint")
               .Default(Name);
  } else {
    return "";
  }
  bool IsReal = Call.getType()->isFloatTy() || Call.getType()->isDoubleTy();
  return IsReal && is_contained(split(Names, ' '), Name) ? Name : "";
}

static Value *lowerMath(IRBuilder<> &B, CallInst &Call) {
  StringRef Name = Call.getCalledFunction() ? openClName(Call) : "";
  if (Name.empty())
    return nullptr;
  return createMathCall(B, Name, to_vector_of<Value *>(Call.args()));
}

/// Replaces NVPTX's system calls and intrinsics with the device library's
/// functions. One that the library lacks stays undefined, and is refused later.
static Value *redirectCall(IRBuilder<> &B, CallInst &Call) {
  if (!Call.getCalledFunction())
    return nullptr;
  StringRef Name = Call.getCalledFunction()->getName();
  SmallVector<Value *> Arguments(Call.args());
  if (Name == "vprintf") {
    // clang gathers the arguments in a struct, and the call returns their
    // count.
    auto *Packed = dyn_cast<AllocaInst>(Arguments[1]->stripPointerCasts());
    if (!Packed && !isa<ConstantPointerNull>(Arguments[1]))
      return nullptr;
    Type *Fields =
        Packed ? Packed->getAllocatedType() : StructType::get(B.getContext());
    Arguments.push_back(
        B.getInt32(Call.getModule()->getDataLayout().getTypeAllocSize(Fields)));
    callFunction(B, "__offload_printf", B.getVoidTy(), Arguments);
    return B.getInt32(Fields->getNumContainedTypes());
  }
  if (Name == "__assertfail")
    return callFunction(B, "__offload_assert", B.getVoidTy(),
                        ArrayRef(Arguments).drop_back());
  if (Name == "llvm.trap")
    return callFunction(B, "__offload_trap", B.getVoidTy(), {});
  if (Name.starts_with("llvm.nvvm.membar"))
    return B.CreateFence(AtomicOrdering::SequentiallyConsistent,
                         B.getContext().getOrInsertSyncScopeID("device"));
  if (Name.starts_with("llvm.nvvm.") && !Name.contains("tid.") &&
      !Name.contains("ctaid."))
    return callFunction(B, "offload" + Name.drop_front(4), Call.getType(),
                        Arguments);
  return nullptr;
}

/// A failure ends only its own thread. Returning from each function in turn
/// would not do, so this marks the end for after inlining.
static constexpr StringLiteral ExitMarker = "__offload_exit";

static void markExits(Function &F) {
  for (BasicBlock &Block : F)
    if (isa<UnreachableInst>(Block.getTerminator())) {
      IRBuilder<> B(Block.getTerminator());
      callFunction(B, ExitMarker, B.getVoidTy(), {});
    }
}

/// Makes \p F return where it could not go on, and drops what only hints.
static void tidy(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    auto *Hint = dyn_cast<IntrinsicInst>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (isa<UnreachableInst>(I))
      IRBuilder<>(&I).CreateRetVoid();
    else if (!(Hint && Hint->isAssumeLikeIntrinsic()) &&
             !(Callee && Callee->getName() == ExitMarker))
      continue;
    if (!I.use_empty())
      I.replaceAllUsesWith(PoisonValue::get(I.getType()));
    I.eraseFromParent();
  }
}

static void inlineAll(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration() && !isKernel(F)) {
      F.setAttributes(F.getAttributes().removeFnAttributes(M.getContext()));
      F.addFnAttr(Attribute::AlwaysInline);
      F.setConvergent();
    }
  runPasses(M, ("always-inline," + Simplify).str());
}

//===----------------------------------------------------------------------===//
// Entries
//===----------------------------------------------------------------------===//

/// Moves the kernel's body into a function with the parameters that
/// abi/CudaBundle.h lists.
static void createEntry(Function &Kernel, const KernelInfo &Info) {
  IRBuilder<> B(Kernel.getContext());
  Type *Word = B.getInt64Ty();
  uint64_t Words = 0;
  for (uint64_t Bytes : Info.Parameters)
    Words += divideCeil(Bytes, 8);
  bool IsDirect = Words <= cuda::abi::MostDirectWords;
  SmallVector<Type *> Types = {B.getPtrTy(neutral::GlobalSpace)};
  Types.append(TablesOffset + (IsDirect ? Words : 1), Word);
  Types.push_back(B.getPtrTy(neutral::SharedSpace));
  Function *Entry =
      Function::Create(FunctionType::get(B.getVoidTy(), Types, false),
                       GlobalValue::ExternalLinkage, "", Kernel.getParent());
  Entry->takeName(&Kernel);
  Entry->setCallingConv(CallingConv::PTX_Kernel);
  Entry->setSubprogram(Kernel.getSubprogram());
  Entry->splice(Entry->end(), &Kernel);

  B.SetInsertPoint(&Entry->front(), Entry->front().begin());
  B.SetCurrentDebugLocation({});
  Argument *First = Entry->getArg(TablesOffset + 1);
  uint64_t Next = 0;
  for (auto [Old, Bytes] : zip(Kernel.args(), Info.Parameters)) {
    uint64_t Count = divideCeil(Bytes, 8);
    AllocaInst *Copy = B.CreateAlloca(ArrayType::get(Word, Count));
    Copy->setAlignment(std::max(Old.getParamAlign().valueOrOne(), Align(16)));
    for (uint64_t I = 0; I < Count; ++I, ++Next)
      B.CreateStore(
          IsDirect ? static_cast<Value *>(First + Next)
                   : B.CreateLoad(
                         Word, B.CreateConstGEP1_64(
                                   Word, B.CreateIntToPtr(First, B.getPtrTy()),
                                   Next)),
          B.CreateConstGEP1_64(Word, Copy, I));
    Type *T = Old.getType();
    Old.replaceAllUsesWith(
        Old.hasByValAttr() ? Copy
        : T->isIntegerTy(1)
            ? B.CreateTrunc(B.CreateLoad(B.getInt8Ty(), Copy), T)
            : B.CreateLoad(T, Copy));
  }
  Kernel.replaceAllUsesWith(Entry);
  Kernel.eraseFromParent();
}

//===----------------------------------------------------------------------===//
// What OpenCL cannot do
//===----------------------------------------------------------------------===//

/// The axis and the neutral query that a special register stands for.
static std::optional<std::pair<StringRef, unsigned>>
indexQuery(StringRef Name) {
  if (!Name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return std::nullopt;
  auto [Register, Axis] = Name.split('.');
  StringRef Query = StringSwitch<StringRef>(Register)
                        .Case("tid", neutral::PlaceInGroup)
                        .Case("ntid", neutral::GroupSize)
                        .Case("ctaid", neutral::GroupIndex)
                        .Case("nctaid", neutral::GroupCount)
                        .Default("");
  if (Query.empty())
    return std::nullopt;
  return {{Query, Axis[0] - 'x'}};
}

static std::string unsupportedCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return Call.isInlineAsm() ? "inline PTX" : "a call through a pointer";
  StringRef Name = Callee->getName();
  if (!Callee->isDeclaration())
    return "the recursion of '" + sourceName(*Callee) + "'";
  if (isa<MinMaxIntrinsic, BinaryOpIntrinsic>(Call) || indexQuery(Name) ||
      neutralMathName(*Callee) ||
      is_contained({WaitMarker, ConsoleMarker}, Name))
    return "";
  switch (Call.getIntrinsicID()) {
  case Intrinsic::abs:
  case Intrinsic::bitreverse:
  case Intrinsic::bswap:
  case Intrinsic::ctlz:
  case Intrinsic::ctpop:
  case Intrinsic::cttz:
  case Intrinsic::fmuladd:
  case Intrinsic::fshl:
  case Intrinsic::fshr:
  case Intrinsic::is_fpclass:
    return "";
  default:
    if (Name.consume_front("offload.nvvm.read.ptx.sreg.") ||
        Name.consume_front("offload.nvvm."))
      return ("'" + Name + "'").str();
    return "'" + sourceName(*Callee) + "'";
  }
}

static std::string unsupported(const Instruction &I) {
  if (auto *Call = dyn_cast<CallBase>(&I))
    if (std::string What = unsupportedCall(*Call); !What.empty())
      return What;
  if (auto *Local = dyn_cast<AllocaInst>(&I); Local && !Local->isStaticAlloca())
    return "an array of variable size";
  for (const Value *V :
       concat<const Value *const>(ArrayRef<const Value *>(&I),
                                  to_vector_of<const Value *>(I.operands()))) {
    Type *T = V->getType();
    if (T->isIntegerTy() && T->getIntegerBitWidth() > 64)
      return "an integer of over 64 bits";
    if (T->isFloatingPointTy() && !T->isFloatTy() && !T->isDoubleTy())
      return "a floating-point type other than float and double";
  }
  return "";
}

/// Erases the kernel's body if OpenCL cannot run it.
static void checkKernel(Function &F, KernelInfo &Info) {
  for (Instruction &I : instructions(F))
    if (std::string What = unsupported(I); !What.empty()) {
      Info.Refusal =
          placeOf(I) + ": " + What + " is not supported on OpenCL devices";
      return F.deleteBody();
    }
}

//===----------------------------------------------------------------------===//
// The pipeline
//===----------------------------------------------------------------------===//

static Value *lowerMarker(IRBuilder<> &B, CallInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  if (Name == BarrierMarker)
    return callFunction(B, neutral::Barrier, B.getVoidTy(), B.getTrue());
  if (auto Query = indexQuery(Name))
    return B.CreateTrunc(
        callPure(B, Query->first, B.getInt64Ty(), B.getInt32(Query->second)),
        Call.getType());
  return nullptr;
}

/// Declares the functions that later stages call, so that the library brings
/// them, and keeps them until then.
static Error linkHelpers(Module &M, const DeviceOptions &Opts) {
  IRBuilder<> B(M.getContext());
  Type *Void = B.getVoidTy(), *Pointer = B.getPtrTy();
  Type *Int = B.getInt32Ty(), *Word = B.getInt64Ty();
  M.getOrInsertFunction("__offload_move", Void, Pointer, Pointer, Word);
  M.getOrInsertFunction("__offload_fill", Void, Pointer, B.getInt8Ty(), Word);
  M.getOrInsertFunction(Scheduler, Word, Int, Int, Int, Int);
  return linkLibrary(M, Opts);
}

static Error flatten(Module &M, const DeviceOptions &Opts) {
  for (Function &F : M)
    markExits(F);
  replaceCalls(M, redirectCall);
  replaceCalls(M, lowerMath);
  if (Error E = linkHelpers(M, Opts))
    return E;
  replaceCalls(M, lowerMath);
  for (Function &F : M)
    if (!F.isDeclaration() && !isKernel(F) &&
        !F.getName().starts_with("__offload_"))
      F.setLinkage(GlobalValue::InternalLinkage);
  runPasses(M, ("globaldce," + Simplify + ",function(tailcallelim)").str());
  // Inlining turns calls through constant pointers into direct ones.
  inlineAll(M);
  inlineAll(M);
  for (Function &F : M)
    if (isKernel(F)) {
      tidy(F);
      expandBlockMoves(F);
    }
  inlineAll(M);
  runPasses(M, "function(scalarizer<load-store;variable-insert-extract>)");
  for (Function &F : M)
    if (isKernel(F)) {
      expandBlockMoves(F);
      legalizeOperations(F);
    }
  replaceCalls(M, lowerMath);
  inlineAll(M);
  return Error::success();
}

/// The SPIR-V of a module with only this kernel. The back end keeps state from
/// one module to the next, so it runs in a child process.
static Expected<std::string> emitAlone(Function &Kernel, StringRef Name,
                                       const Options &Opts) {
  std::array<int, 2> Pipe = {};
  pid_t Child = pipe(Pipe.data()) ? -1 : fork();
  if (Child < 0)
    return errorCodeToError(errnoAsErrorCode());
  if (!Child) {
    ValueToValueMapTy Copies;
    std::unique_ptr<Module> Alone =
        CloneModule(*Kernel.getParent(), Copies,
                    [&](const GlobalValue *G) { return G == &Kernel; });
    Alone->getFunction(Name)->setName("");
    Copies[&Kernel]->setName(Name);
    std::string Text;
    Error E = emitSpirv(*Alone, Opts).moveInto(Text);
    bool Failed = bool(E);
    if (Failed)
      Text = toString(std::move(E));
    raw_fd_ostream(Pipe[1], /*shouldClose=*/true) << Text;
    _exit(Failed);
  }
  close(Pipe[1]);
  SmallString<0> Text;
  consumeError(sys::fs::readNativeFileToEOF(Pipe[0], Text));
  close(Pipe[0]);
  if (int Status = 0; waitpid(Child, &Status, 0) < 0 || Status)
    return createStringError(Text.empty() ? "the back end crashed"
                                          : Text.str());
  return Text.str().str();
}

/// Gives the imports the names that the driver's LLVM will take for its own.
static std::string withIntrinsics(std::string Spirv) {
  for (size_t At = 0;
       (At = Spirv.find(ImportedIntrinsic.data(), At)) != std::string::npos;)
    Spirv.replace(At, ImportedIntrinsic.size(), ImportedIntrinsic.lower());
  return Spirv;
}

Error cuda::compilePortable(Module &M, const DeviceOptions &Opts,
                            BundleInfo &Result) {
  for (const KernelInfo &K : Result.Kernels)
    createEntry(*M.getFunction(K.Entry), K);
  if (Error E = flatten(M, Opts))
    return E;
  auto ForEachKernel = [&](function_ref<void(Function &, KernelInfo &)> Visit) {
    for (KernelInfo &K : Result.Kernels)
      if (K.Refusal.empty())
        Visit(*M.getFunction(K.Entry), K);
  };
  ForEachKernel([](Function &F, KernelInfo &K) {
    tidy(F);
    checkKernel(F, K);
  });
  StripDebugInfo(M);

  runPasses(M, "function(mergereturn,loop-simplify)");
  DenseMap<KernelInfo *, Function *> ForNvidia;
  ForEachKernel([&](Function &F, KernelInfo &K) {
    ValueToValueMapTy Copies;
    Function *Twin = CloneFunction(&F, Copies);
    if (scheduleThreads(F))
      K.Flags |= cuda::abi::KernelIsScheduled;
    if (K.Flags && useNativeWarps(*Twin))
      ForNvidia[&K] = Twin;
    else
      Twin->eraseFromParent();
  });
  runPasses(M, "always-inline,function(sroa,lower-switch,fix-irreducible,"
               "instsimplify,adce)");

  for (Function &F : M)
    if (!F.isDeclaration() && !isKernel(F))
      F.setLinkage(GlobalValue::InternalLinkage);
  runPasses(M, "globaldce");
  Result.Data = DataSegment(M);
  ForEachKernel([&](Function &F, KernelInfo &K) {
    tidy(F);
    KernelInfo OfTwin = K;
    lowerAddresses(F, Result.Data, K);
    if (Function *Twin = ForNvidia.lookup(&K)) {
      tidy(*Twin);
      lowerAddresses(*Twin, Result.Data, OfTwin);
      K.SharedBytes = std::max(K.SharedBytes, OfTwin.SharedBytes);
    }
  });
  for (GlobalVariable &V : M.globals())
    if (!V.isDeclaration())
      V.setLinkage(GlobalValue::InternalLinkage);
  replaceCalls(M, lowerMarker);
  runPasses(M, "globaldce,function(instsimplify,adce)");
  for (NamedMDNode &Note : make_early_inc_range(M.named_metadata()))
    Note.eraseFromParent();
  if (verifyModule(M, &errs()))
    report_fatal_error("the kernels for OpenCL are malformed");
  ForEachKernel([&](Function &F, KernelInfo &K) {
    if (Error E = emitAlone(F, K.Entry, Opts).moveInto(K.Spirv))
      K.Refusal = K.File + ":" + utostr(K.Line) +
                  ": no SPIR-V could be written (" + toString(std::move(E)) +
                  ")";
    if (Function *Twin = ForNvidia.lookup(&K))
      K.NvidiaSpirv = withIntrinsics(
          expectedToOptional(emitAlone(*Twin, K.Entry, Opts)).value_or(""));
  });
  return Error::success();
}
