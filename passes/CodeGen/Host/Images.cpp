//===- Images.cpp - Compile a plan for every target -----------------------===//

#include "CodeGen/Host/Images.h"
#include "Support/Source.h"
#include "Target/ImageJobs.h"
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
    auto &Names = Code.Names.emplace_back(Each.size());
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

  std::optional<ImageJobs> Jobs;
  if (P.Aim != Plan::Goal::Threads)
    Jobs.emplace(*Kernels, S.Opts);
  if (S.Opts.wants(HostTarget) && P.Aim != Plan::Goal::Gpu) {
    Code.Host = generateKernels(P, Host, Flavor::Host, Name);
    for (Entries &Each : Code.Host)
      for (Function *F : Each)
        if (F)
          lowerForHost(*F, S.Opts, P.isFallible());
  }

  if (Jobs)
    Code.Device = Jobs->finish([&](const DeviceImage &Missing, Error Why) {
      Problem = toString(std::move(Why));
      if (Tell)
        Tell->lacksTarget(P.M.U.Origin.Location, Missing.title(), Problem);
    });
  for (const DeviceImage &Image : Code.Device)
    S.save(Host, Name + Image.extension(),
           [&](raw_ostream &OS) { OS << Image.Bytes; });
  if (Code.Device.empty() && Code.Host.empty())
    return refuse(Reason::NoTarget, nullptr, Problem);
  return Code;
}
