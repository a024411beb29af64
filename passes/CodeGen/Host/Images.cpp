//===- Images.cpp - Compile a plan for every target -----------------------===//

#include "CodeGen/Host/Images.h"
#include "Support/Source.h"
#include "Target/Isolated.h"
#include "Target/Targets.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace offload;

std::string offload::kernelName(const Function &Caller, unsigned Line,
                                unsigned Serial) {
  std::string Name = "offload_" + sourceName(Caller).substr(0, 48);
  std::replace_if(
      Name.begin(), Name.end(), [](char C) { return !isAlnum(C); }, '_');
  return Name + "_line" + std::to_string(Line) + "_" + std::to_string(Serial);
}

static std::string nameFor(const Plan &P, const Function &Caller) {
  return kernelName(Caller, sourceLine(P.M.U.Origin.Location, Caller).Line,
                    P.M.U.S.Units);
}

std::unique_ptr<Module> offload::deviceModule(Plan &P, const Function &Caller,
                                              Images &Code) {
  auto Kernels = std::make_unique<Module>("offload", Caller.getContext());
  Kernels->setDataLayout("e-i64:64-n8:16:32:64");
  for (const Entries &Each :
       generateKernels(P, *Kernels, Flavor::Device, nameFor(P, Caller))) {
    auto &Names = Code.Names.emplace_back();
    for (auto [Name, F] : zip(Names, Each))
      Name = F ? F->getName() : "";
  }
  for (Function &F : *Kernels)
    for (Instruction &I : instructions(F))
      for (Value *Operand : I.operands()) {
        if (Operand->getType()->isDoubleTy())
          Code.Needs |= abi::UnitUsesDouble;
        if (Operand->getType()->isFloatTy())
          Code.Needs |= abi::UnitUsesFloat;
        if (I.isAtomic() && Operand->getType()->getScalarSizeInBits() == 64)
          Code.Needs |= abi::UnitUsesAtomics64;
      }
  std::string Text;
  raw_string_ostream(Text) << *Kernels;
  Code.Hash = xxh3_64bits(Text);
  return Kernels;
}

static bool isTiled(const Function &F) {
  return F.hasFnAttribute(neutral::Tiled);
}

static void dropTiles(Module &Kernels) {
  for (Function &F : make_early_inc_range(Kernels))
    if (isTiled(F))
      F.eraseFromParent();
  for (GlobalVariable &Stage : make_early_inc_range(Kernels.globals())) {
    Stage.removeDeadConstantUsers();
    if (Stage.use_empty())
      Stage.eraseFromParent();
  }
}

Expected<Images> offload::compileImages(Plan &P, Function &Caller,
                                        const Remarks *Tell) {
  Session &S = P.M.U.S;
  Module &Host = *Caller.getParent();
  Images Code;
  std::string Name = nameFor(P, Caller), Problem;
  std::unique_ptr<Module> Kernels = deviceModule(P, Caller, Code);
  S.save(Host, Name + ".kernels.ll", [&](raw_ostream &OS) { OS << *Kernels; });
  if (raw_string_ostream Faults(Problem);
      P.M.Isl.failed() || verifyModule(*Kernels, &Faults))
    return refuse(Reason::NoTarget, nullptr,
                  "its kernels came out invalid: " + Problem);

  std::optional<Isolated> Ptx, Spirv, TiledSpirv;
  if (S.Opts.Ptx)
    Ptx.emplace([&] { return emitPtx(*Kernels, S.Opts); });
  if (S.Opts.Spirv)
    Spirv.emplace([&] {
      dropTiles(*Kernels);
      return emitSpirv(*Kernels, S);
    });
  if (S.Opts.Spirv && any_of(*Kernels, isTiled))
    TiledSpirv.emplace([&] { return emitSpirv(*Kernels, S); });
  if (S.Opts.Cpu) {
    Code.Host = generateKernels(P, Host, Flavor::Host, Name);
    for (Entries &Each : Code.Host)
      for (Function *F : Each)
        if (F)
          lowerForHost(*F);
  }

  auto Collect = [&](std::optional<Isolated> &Work, std::string &Image,
                     StringRef Target, StringRef Extension) {
    if (!Work)
      return;
    if (Error E = Work->finish().moveInto(Image)) {
      Problem = toString(std::move(E));
      if (Tell)
        Tell->lacksTarget(P.M.U.Origin.Location, Target, Problem);
      return;
    }
    S.save(Host, Name + Extension, [&](raw_ostream &OS) { OS << Image; });
  };
  Collect(Ptx, Code.Ptx, "PTX", ".ptx");
  Collect(Spirv, Code.Spirv, "SPIR-V", ".spv");
  Collect(TiledSpirv, Code.TiledSpirv, "tiled SPIR-V", ".tiled.spv");
  if (Code.Ptx.empty() && Code.Spirv.empty() && Code.Host.empty())
    return refuse(Reason::NoTarget, nullptr, Problem);
  return Code;
}
