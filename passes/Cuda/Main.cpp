//===- Main.cpp - offload-cuda-codegen, which writes a bundle -------------===//
//
// offload-nvcc runs this between the two compilations of a .cu file, or between
// the two links of a program with relocatable device code. It is a program and
// not a pass because LLVM's back ends end the process on what they cannot do.
//
//===----------------------------------------------------------------------===//

#include "Cuda/DeviceCode.h"
#include "Cuda/Relocatable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace offload;
using namespace offload::cuda;

// The options of the plugin for loops apply too, such as -offload-targets.
static cl::opt<std::string>
    InputPath(cl::Positional, cl::Required,
              cl::desc("<bitcode, or a linked file that holds some>"));
static cl::opt<std::string> OutputPath("o", cl::Required,
                                       cl::desc("The bundle"));
static cl::opt<std::string> LibraryPath("device-library", cl::Required,
                                        cl::desc("offload-cuda.bc"));

static Expected<std::unique_ptr<Module>> linkBitcode(StringRef Section,
                                                     LLVMContext &Context) {
  auto All = std::make_unique<Module>("device code", Context);
  while (Section.size() >= sizeof(uint64_t)) {
    uint64_t Size = support::endian::read64le(Section.data());
    Section = Section.drop_front(sizeof Size);
    // The linker, or a sanitizer, may have put zeros between two files.
    if (!Size)
      continue;
    auto Next =
        parseBitcodeFile({Section.take_front(Size), InputPath}, Context);
    if (!Next)
      return Next.takeError();
    if (Linker::linkModules(*All, std::move(*Next)))
      return createStringError("cannot link the device code");
    Section = Section.substr(alignTo(Size, sizeof Size));
  }
  return All;
}

static Expected<std::unique_ptr<Module>> readInput(LLVMContext &Context) {
  auto File = MemoryBuffer::getFile(InputPath);
  if (!File)
    return createFileError(InputPath, File.getError());
  if ((*File)->getBuffer().starts_with("BC"))
    return parseBitcodeFile(**File, Context);
  auto Object = object::ObjectFile::createObjectFile(**File);
  if (!Object)
    return Object.takeError();
  StringRef Bitcode;
  for (const object::SectionRef &Section : (*Object)->sections())
    if (expectedToOptional(Section.getName()) == StringRef(BitcodeSection))
      if (Error E = Section.getContents().moveInto(Bitcode))
        return E;
  return linkBitcode(Bitcode, Context);
}

/// Gives \p Symbol a name that PTX, SPIR-V and drivers that name files after
/// kernels all accept.
static std::string entryName(GlobalValue &Symbol) {
  constexpr size_t Longest = 100;
  std::string Name = Symbol.getName().take_front(Longest).str();
  for (char &C : Name)
    C = isAlnum(C) ? C : '_';
  // A name that is not mangled might be one of OpenCL's own functions.
  if (Name != Symbol.getName() || !StringRef(Name).starts_with("_Z")) {
    while (Symbol.getParent()->getNamedValue(Name = "cuda_" + Name))
      ;
    Symbol.setName(Name);
  }
  return Name;
}

/// LLVM 19 marks kernels and their bounds with annotations. LLVM 22 has a
/// calling convention and an attribute.
static DenseMap<Function *, uint64_t> markKernels(Module &M) {
  DenseMap<Function *, uint64_t> MaxThreads;
  for (Function &F : M)
    MaxThreads[&F] = F.getFnAttributeAsParsedInteger("nvvm.maxntid");
  for (MDNode *Note :
       M.getOrInsertNamedMetadata("nvvm.annotations")->operands()) {
    auto *F = mdconst::dyn_extract_or_null<Function>(Note->getOperand(0));
    StringRef Key = cast<MDString>(Note->getOperand(1))->getString();
    if (F && Key == "kernel")
      F->setCallingConv(CallingConv::PTX_Kernel);
    else if (F && Key == "maxntidx")
      MaxThreads[F] =
          mdconst::extract<ConstantInt>(Note->getOperand(2))->getZExtValue();
  }
  return MaxThreads;
}

/// Lists what the host can name, and makes all else internal.
static BundleInfo listSymbols(Module &M) {
  BundleInfo Info;
  const DataLayout &DL = M.getDataLayout();
  DenseMap<Function *, uint64_t> MaxThreads = markKernels(M);
  removeFromUsedLists(M, [](Constant *) { return true; });
  for (Function &F : M) {
    F.setComdat(nullptr);
    if (!F.isDeclaration())
      F.setLinkage(isKernel(F) ? GlobalValue::ExternalLinkage
                               : GlobalValue::InternalLinkage);
    if (!isKernel(F))
      continue;
    KernelInfo &K = Info.Kernels.emplace_back();
    K.Name = F.getName();
    K.Title = sourceName(F);
    K.Entry = entryName(F);
    K.MaxThreads = MaxThreads[&F];
    if (const DISubprogram *Source = F.getSubprogram()) {
      K.File = Source->getFilename();
      K.Line = Source->getLine();
    }
    for (Argument &A : F.args())
      K.Parameters.push_back(DL.getTypeAllocSize(
          A.hasByValAttr() ? A.getParamByValType() : A.getType()));
  }
  for (GlobalVariable &V : M.globals()) {
    V.setComdat(nullptr);
    // threadIdx and its kin have no bytes, but are still passed as `this`.
    if (V.hasExternalWeakLinkage()) {
      V.setInitializer(UndefValue::get(V.getValueType()));
      V.setLinkage(GlobalValue::InternalLinkage);
    }
    if (V.isDeclaration() || V.hasAppendingLinkage())
      continue;
    bool IsForHost = V.isExternallyInitialized() && !V.hasLocalLinkage();
    V.setLinkage(IsForHost ? GlobalValue::ExternalLinkage
                           : GlobalValue::InternalLinkage);
    if (std::string Name = V.getName().str(); IsForHost)
      Info.Variables.push_back(
          {Name, entryName(V), DL.getTypeAllocSize(V.getValueType())});
  }
  runPasses(M, "globaldce");
  return Info;
}

static const Instruction *firstUse(const Value &V) {
  for (const User *U : V.users())
    if (auto *I = isa<Instruction>(U) ? cast<Instruction>(U) : firstUse(*U))
      return I;
  return nullptr;
}

/// Prints an error for the first symbol that nothing will define.
static bool checkDefined(const Module &M) {
  for (const GlobalValue &Symbol : M.global_values()) {
    StringRef Name = Symbol.getName();
    const Instruction *Use =
        Symbol.isDeclaration() ? firstUse(Symbol) : nullptr;
    bool IsDynamicShared = Symbol.getAddressSpace() == 3;
    if (!Use || IsDynamicShared || Name.starts_with("llvm.") ||
        Name.starts_with("__nv") ||
        is_contained({"vprintf", "__assertfail", "malloc", "free"}, Name))
      continue;
    errs() << placeOf(*Use) << ": error: '" << sourceName(Symbol)
           << "' is not defined for the device; if another file defines it, "
              "compile both with -rdc=true\n";
    return false;
  }
  return true;
}

/// The newest GPU that any of the files was compiled for.
static void findProcessor(const Module &M, DeviceOptions &Opts) {
  Opts.Processor = "sm_70";
  Opts.PtxVersion = "+ptx63";
  for (const Function &F : M) {
    StringRef Processor = F.getFnAttribute("target-cpu").getValueAsString();
    if (Processor > Opts.Processor) {
      Opts.Processor = Processor;
      Opts.PtxVersion = F.getFnAttribute("target-features").getValueAsString();
    }
  }
}

static Error save(StringRef Path, StringRef Bytes) {
  return writeToOutput(Path, [&](raw_ostream &OS) {
    OS << Bytes;
    return Error::success();
  });
}

/// For -offload-save-temps.
static Error saveImages(const Module &M, const BundleInfo &Info,
                        StringRef Folder) {
  if (std::error_code Code = sys::fs::create_directories(Folder))
    return createFileError(Folder, Code);
  std::string Stem =
      (Folder + "/" + sys::path::stem(M.getSourceFileName())).str();
  for (const KernelInfo &K : Info.Kernels)
    if (!K.Spirv.empty())
      if (Error E = save(Stem + "." + K.Entry + ".spv", K.Spirv))
        return E;
  return Info.Ptx.empty() ? Error::success() : save(Stem + ".ptx", Info.Ptx);
}

int main(int Count, char **Arguments) {
  cl::ParseCommandLineOptions(Count, Arguments, "Started by offload-nvcc\n");
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  DeviceOptions Opts;
  static_cast<Options &>(Opts) = Options::fromCommandLine();
  Opts.Library = LibraryPath;
  if (!sys::fs::exists(Opts.Libdevice))
    Opts.Libdevice.clear();

  // The stages begin their errors with a place in the source, if there is one.
  ExitOnError Check;
  LLVMContext Context;
  std::unique_ptr<Module> M = Check(readInput(Context));
  BundleInfo Info = listSymbols(*M);
  if (!checkDefined(*M))
    return 1;
  findProcessor(*M, Opts);
  if (!Info.Kernels.empty() || !Info.Variables.empty()) {
    if (Opts.wants("ptx"))
      Check(compileNative(*CloneModule(*M), Opts, Info));
    if (Opts.wants("spirv"))
      Check(compilePortable(*M, Opts, Info));
  }
  for (const KernelInfo &K : Info.Kernels)
    if (auto [Place, What] = StringRef(K.Refusal).rsplit(": "); !What.empty())
      errs() << Place << ": warning: " << What << ", so '" << K.Title
             << "' runs only on local NVIDIA GPUs\n";
  if (!Opts.SaveTemps.empty())
    Check(saveImages(*M, Info, Opts.SaveTemps));
  Check(save(OutputPath, Info.serialize()));
  return 0;
}
