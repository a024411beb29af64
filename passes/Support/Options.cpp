//===- Options.cpp - The plugin's command-line options --------------------===//

#include "Support/Options.h"
#include "Support/Compat.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace offload;

namespace {

enum class FpMode { Fast, Strict };

cl::list<std::string> Targets(
    "offload-targets", cl::CommaSeparated, cl::value_desc("NAME,..."),
    cl::desc("What to compile loops for: ptx, spirv, cpu (default: all)"));

cl::list<std::string>
    Regions("offload-regions", cl::CommaSeparated, cl::value_desc("NAME,..."),
            cl::desc("Make the bodies of these functions regions"));

cl::opt<bool> LinkTime("offload-link-time",
                       cl::desc("With -flto: the linker will load the plugin, "
                                "so regions may reach other files"));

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

bool Options::wants(StringRef Target) const {
  return Targets.empty() || is_contained(Targets, Target);
}

Options Options::fromCommandLine() {
  Options Result;
  Result.Targets.assign(::Targets.begin(), ::Targets.end());
  Result.Regions.assign(::Regions.begin(), ::Regions.end());
  Result.LinksWithPlugin = LinkTime;
  Result.StrictFp = Fp == FpMode::Strict;
  Result.SaveTemps = ::SaveTemps;
  Result.VerifyMapping =
      sys::Process::GetEnv("OFFLOAD_VERIFY_MAPPING").value_or("");
  Result.Libdevice = ::Libdevice;
  Result.SpirvTranslator = Translator;
  return Result;
}
