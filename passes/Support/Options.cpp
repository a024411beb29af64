//===- Options.cpp - The plugin's command-line options --------------------===//

#include "Support/Options.h"
#include "Support/Compat.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace offload;

namespace {

enum class TargetName { Ptx, Spirv, Cpu };
enum class FpMode { Fast, Strict };

cl::list<TargetName>
    Targets("offload-targets", cl::CommaSeparated,
            cl::desc("What to compile loops for (default: all)"),
            cl::values(clEnumValN(TargetName::Ptx, "ptx", "NVIDIA GPUs"),
                       clEnumValN(TargetName::Spirv, "spirv", "OpenCL devices"),
                       clEnumValN(TargetName::Cpu, "cpu", "Host threads")));

cl::opt<FpMode>
    Fp("offload-fp", cl::init(FpMode::Fast),
       cl::desc("Floating-point rules inside regions"),
       cl::values(clEnumValN(FpMode::Fast, "fast",
                             "Reassociate sums and fuse multiply-adds"),
                  clEnumValN(FpMode::Strict, "strict",
                             "Keep every order and rounding")));

cl::opt<std::string>
    SaveTemps("offload-save-temps", cl::value_desc("DIR"),
              cl::desc("Keep each stage's IR, the PTX and the SPIR-V"));

cl::opt<std::string> Libdevice("offload-libdevice", cl::value_desc("PATH"),
                               cl::init(OFFLOAD_LIBDEVICE),
                               cl::desc("CUDA's libdevice.10.bc"));

cl::opt<std::string>
    Translator("offload-spirv-translator", cl::value_desc("PATH"),
               cl::init(HasSpirvBackEnd ? "" : OFFLOAD_SPIRV_TRANSLATOR),
               cl::desc("Write SPIR-V with this llvm-spirv"));

} // namespace

Options Options::fromCommandLine() {
  auto Wanted = [](TargetName Name) {
    return Targets.empty() || is_contained(Targets, Name);
  };
  Options Result;
  Result.Ptx = Wanted(TargetName::Ptx);
  Result.Spirv = Wanted(TargetName::Spirv);
  Result.Cpu = Wanted(TargetName::Cpu);
  Result.StrictFp = Fp == FpMode::Strict;
  Result.SaveTemps = ::SaveTemps;
  Result.Libdevice = ::Libdevice;
  Result.SpirvTranslator = Translator;
  return Result;
}
