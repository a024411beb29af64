//===- LinkTime.cpp - Regions that reach into other files -----------------===//

#include "Region/LinkTime.h"
#include "Region/Instrumentation.h"
#include "Region/KnownCalls.h"
#include "Region/Markers.h"
#include "Support/Source.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace offload;

/// An array of each function followed by its source. It also keeps the
/// optimiser from changing their parameters.
static constexpr StringLiteral TableName = "offload.sources";

/// On a deferred function: its options, as JSON.
static constexpr StringLiteral DeferredAttribute = "offload-deferred";

/// On a function that the optimiser must skip: the attributes that this took
/// from it or gave it.
static constexpr StringLiteral FrozenAttribute = "offload-frozen";

/// A deferred function calls this, so that a link without the plugin fails
/// instead of leaving the regions serial.
static constexpr StringLiteral Reminder = "__offload_link_with_offload_cc_flto";

bool offload::willMeetLinker(const Module &M, const Options &Opts,
                             bool IsForLto) {
  // clang adds this flag to modules that it will write as bitcode for
  // LTO. Sanitizers and profilers would add their code to the sources.
  return Opts.LinksWithPlugin &&
         (IsForLto || M.getModuleFlag("EnableSplitLTOUnit")) &&
         none_of(M, [](const Function &F) {
           return !F.isDeclaration() &&
                  (!watchingTool(F).empty() || isSanitizedLater(F));
         });
}

bool offload::reachesOtherFiles(Function &F) {
  SetVector<Function *> Reached;
  Reached.insert(&F);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (Instruction &I : instructions(*Reached[Next])) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || markerKind(I) != Marker::None)
        continue;
      for (Value *Operand : Call->operands())
        if (auto *Callee = dyn_cast<Function>(Operand))
          Reached.insert(Callee);
      const auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
      if (Callee ? Callee->isDeclaration() && !Callee->isIntrinsic() &&
                       !Call->doesNotReturn() && !isKnownByName(*Call)
                 : !Call->isInlineAsm())
        return true;
    }
  return false;
}

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

static std::string writeOptions(const Options &Opts,
                                const LLVMContext &Context) {
  // A path need not be UTF-8, which JSON requires.
  auto Path = [](StringRef Text) { return toHex(Text); };
  const DiagnosticHandler &Handler = *Context.getDiagHandlerPtr();
  std::string Text;
  raw_string_ostream(Text) << json::Value(
      json::Object{{"targets", Opts.Targets},
                   {"strict", Opts.StrictFp},
                   {"optimizes", Opts.Optimizes},
                   {"temps", Path(Opts.SaveTemps)},
                   {"libdevice", Path(Opts.Libdevice)},
                   {"translator", Path(Opts.SpirvTranslator)},
                   {"passed", Handler.isPassedOptRemarkEnabled("offload")},
                   {"missed", Handler.isMissedOptRemarkEnabled("offload")},
                   {"analysis", Handler.isAnalysisRemarkEnabled("offload")}});
  return Text;
}

static Error readOptions(StringRef Text, DeferredGroup &Group) {
  Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return Parsed.takeError();
  json::Path::Root Root;
  json::ObjectMapper Fields(*Parsed, Root);
  Options &Opts = Group.Opts;
  auto Path = [&](StringLiteral Name, std::string &Into) {
    std::string Hex;
    return Fields.map(Name, Hex) && tryGetFromHex(Hex, Into);
  };
  bool IsWhole = Fields && Fields.map("targets", Opts.Targets) &&
                 Fields.map("strict", Opts.StrictFp) &&
                 Fields.map("optimizes", Opts.Optimizes) &&
                 Path("temps", Opts.SaveTemps) &&
                 Path("libdevice", Opts.Libdevice) &&
                 Path("translator", Opts.SpirvTranslator) &&
                 Fields.map("passed", Group.Remarks.Passed) &&
                 Fields.map("missed", Group.Remarks.Missed) &&
                 Fields.map("analysis", Group.Remarks.Analysis);
  Opts.IsLinking = true;
  return IsWhole ? Error::success() : Root.getError();
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

/// optnone needs noinline, and excludes the others.
static constexpr Attribute::AttrKind FreezingChanges[] = {
    Attribute::NoInline, Attribute::AlwaysInline, Attribute::OptimizeForSize,
    Attribute::MinSize, Attribute::OptimizeForDebugging};

static void freeze(Function &F) {
  std::string Before;
  for (Attribute::AttrKind Kind : FreezingChanges) {
    Before += F.hasFnAttribute(Kind) ? '1' : '0';
    F.removeFnAttr(Kind);
  }
  F.addFnAttr(FrozenAttribute, Before);
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr(Attribute::OptimizeNone);
}

static void thaw(Function &F) {
  StringRef Before = F.getFnAttribute(FrozenAttribute).getValueAsString();
  F.removeFnAttr(Attribute::OptimizeNone);
  F.removeFnAttr(Attribute::NoInline);
  for (auto [Kind, Had] : zip(FreezingChanges, Before))
    if (Had == '1')
      F.addFnAttr(Kind);
  F.removeFnAttr(FrozenAttribute);
}

static void replaceCallees(Function &F, const SourceMap &Replacements) {
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (Function *Other = Replacements.lookup(Call->getCalledFunction()))
        Call->setCalledFunction(Other);
}

static bool needsSource(const Function &F) {
  // Nothing outside a comdat may refer to its local members.
  return !F.isDeclaration() && !F.isInterposable() && !F.isVarArg() &&
         !F.isPresplitCoroutine() && !F.hasFnAttribute(Attribute::Naked) &&
         !(F.hasLocalLinkage() && F.hasComdat()) &&
         F.getSection() != ".text.startup" &&
         none_of(F, [](const BasicBlock &B) { return B.hasAddressTaken(); });
}

void offload::prepareForLinker(Module &M, ArrayRef<Function *> Deferred,
                               const Options &Opts) {
  SourceMap Sources;
  SmallVector<Constant *, 0> Table;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (!needsSource(*F))
      continue;
    Function *Source = Sources[F] = privateCopy(*F);
    Source->setName(F->getName() + ".source");
    hideMarkers(*Source);
    Table.append({F, Source});
  }
  // Were a source to call an optimised function, the optimiser would drop the
  // arguments that only that function's source still uses.
  for (auto [F, Source] : Sources) {
    replaceCallees(*Source, Sources);
    freeze(*Source);
  }
  for (Function *F : Deferred) {
    renameMarkers(*F);
    replaceCallees(*F, Sources);
    freeze(*F);
    F->addFnAttr(DeferredAttribute, writeOptions(Opts, M.getContext()));
    IRBuilder<> B(F->getEntryBlock().getTerminator());
    B.SetInsertPointPastAllocas(F);
    B.CreateCall(M.getOrInsertFunction(Reminder, B.getVoidTy()));
  }

  if (!Table.empty()) {
    Constant *Contents = ConstantArray::get(
        ArrayType::get(Table[0]->getType(), Table.size()), Table);
    auto *Global =
        new GlobalVariable(M, Contents->getType(), /*isConstant=*/true,
                           GlobalValue::InternalLinkage, Contents, TableName);
    Global->setSection("llvm.metadata");
    appendToCompilerUsed(M, Global);
  }
  M.setModuleFlag(Module::Error, "ThinLTO", uint32_t(0));
  // All modules of a full link must agree on this one.
  M.setModuleFlag(Module::Error, "EnableSplitLTOUnit", uint32_t(1));
}

//===----------------------------------------------------------------------===//
// Linking
//===----------------------------------------------------------------------===//

static bool isTable(const Value *V) {
  return isa<GlobalVariable>(V) && V->getName().starts_with(TableName);
}

LinkedProgram::LinkedProgram(Module &M) {
  removeFromUsedLists(M, [](Constant *C) { return isTable(C); });
  SourceMap Originals;
  for (GlobalVariable &Table : make_early_inc_range(M.globals())) {
    if (!isTable(&Table))
      continue;
    Constant *Entries = Table.getInitializer();
    for (unsigned Index = 0; Index + 1 < Entries->getNumOperands();
         Index += 2) {
      auto *F = dyn_cast<Function>(
          Entries->getOperand(Index)->stripPointerCastsAndAliases());
      auto *Source = cast<Function>(Entries->getOperand(Index + 1));
      if (!F)
        continue;
      Copies.push_back(Source);
      Originals[Source] = F;
      // Of an inline function, any file's source will do.
      if (F->getFunctionType() == Source->getFunctionType())
        Sources.try_emplace(F, Source);
    }
    Table.removeDeadConstantUsers();
    Table.eraseFromParent();
  }
  for (Function *Source : Copies) {
    thaw(*Source);
    replaceCallees(*Source, Originals);
  }

  if (Function *Unlinked = M.getFunction(Reminder))
    while (!Unlinked->use_empty())
      cast<Instruction>(Unlinked->user_back())->eraseFromParent();
  MapVector<StringRef, SmallVector<Function *>> ByOptions;
  for (Function &F : M) {
    if (F.isDeclaration() || !F.hasFnAttribute(DeferredAttribute))
      continue;
    ByOptions[F.getFnAttribute(DeferredAttribute).getValueAsString()].push_back(
        &F);
    F.removeFnAttr(DeferredAttribute);
    thaw(F);
    replaceCallees(F, Originals);
  }
  for (auto &[Text, Holders] : ByOptions) {
    DeferredGroup &Group = Groups.emplace_back();
    Group.Holders = Holders;
    if (Error E = readOptions(Text, Group))
      M.getContext().emitError(sourceName(*Holders[0]) +
                               " was compiled by another version of Offload: " +
                               toString(std::move(E)));
  }
}

LinkedProgram::~LinkedProgram() {
  for (Function *Source : Copies) {
    Source->removeDeadConstantUsers();
    if (Source->use_empty())
      Source->eraseFromParent();
  }
}

namespace {

/// Prints Offload's remarks as clang does, and passes on all else.
struct RemarkHandler : DiagnosticHandler {
  RemarkHandler(DiagnosticHandler &Next, RemarkKinds Kinds)
      : Next(Next), Kinds(Kinds) {}

  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return (Kinds.Passed && Pass == "offload") ||
           Next.isPassedOptRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return (Kinds.Missed && Pass == "offload") ||
           Next.isMissedOptRemarkEnabled(Pass);
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return (Kinds.Analysis && Pass == "offload") ||
           Next.isAnalysisRemarkEnabled(Pass);
  }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    const auto *Remark = dyn_cast<DiagnosticInfoIROptimization>(&Info);
    if (!Remark || Info.getSeverity() != DS_Remark ||
        Remark->getPassName() != "offload")
      return Next.handleDiagnostics(Info);
    const char *Suffix = Remark->isPassed()
                             ? ""
                             : (Remark->isMissed() ? "-missed" : "-analysis");
    errs() << Remark->getLocationStr() << ": remark: " << Remark->getMsg()
           << " [-Rpass" << Suffix << "=offload]\n";
    return true;
  }

  DiagnosticHandler &Next;
  RemarkKinds Kinds;
};

} // namespace

RemarkPrinter::RemarkPrinter(LLVMContext &Context, RemarkKinds Kinds)
    : Context(Context), Linkers(Context.getDiagnosticHandler()) {
  Context.setDiagnosticHandler(std::make_unique<RemarkHandler>(*Linkers, Kinds),
                               /*RespectFilters=*/true);
}

RemarkPrinter::~RemarkPrinter() {
  Context.setDiagnosticHandler(std::move(Linkers), /*RespectFilters=*/true);
}
