//===- Options.h - The plugin's command-line options ----------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_OPTIONS_H
#define OFFLOAD_PASSES_SUPPORT_OPTIONS_H

#include <string>

namespace offload {

/// Read once and passed down, so that no stage depends on global state.
struct Options {
  bool Ptx = true;
  bool Spirv = true;
  bool Cpu = true;
  bool StrictFp = false;
  bool Optimizes = true; ///< False at -O0.
  std::string SaveTemps;
  std::string Libdevice;
  std::string SpirvTranslator; ///< Empty for LLVM's own back end.

  static Options fromCommandLine();
};

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_OPTIONS_H
