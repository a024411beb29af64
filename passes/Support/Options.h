//===- Options.h - The plugin's command-line options ----------------------===//
//
// The `-mllvm -offload-...` flags, read once for each module.
// docs/reference.md describes them.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_OPTIONS_H
#define OFFLOAD_PASSES_SUPPORT_OPTIONS_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace offload {

/// Read once and passed down, so that no stage depends on global state.
struct Options {
  std::vector<std::string> Targets; ///< Empty for all.
  /// Functions whose bodies are regions.
  std::vector<std::string> Regions;
  /// Under -flto, the link will load the plugin too; see Region/LinkTime.h.
  bool LinksWithPlugin = false;
  bool IsLinking = false; ///< The module is the whole program.
  bool StrictFp = false;
  bool Optimizes = true; ///< False at -O0.
  std::string SaveTemps;
  std::string VerifyMapping; ///< See checkMapping.
  std::string Libdevice;
  std::string SpirvTranslator; ///< Empty for LLVM's own back end.

  bool wants(llvm::StringRef Target) const;
  bool wantsDevices() const {
    return Targets.size() != 1 || Targets[0] != "cpu";
  }

  static Options fromCommandLine();
};

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_OPTIONS_H
