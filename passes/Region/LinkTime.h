//===- LinkTime.h - Regions that reach into other files -------------------===//
//
// Under -flto, a region that calls functions of other files is left for the
// linker, which loads the plugin too. By then the optimiser has unrolled and
// vectorised those functions, and their loops are hard to analyse. So each file
// also keeps a *source* of each function: a copy that the optimiser skips, and
// that refers to the same variables. The linker builds kernels from the
// sources, and then deletes them. Code outside regions is optimised as it would
// be without the plugin.
//
// ThinLTO never shows a pass the whole program, so a file with sources asks to
// be linked by full LTO.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_LINKTIME_H
#define OFFLOAD_PASSES_REGION_LINKTIME_H

#include "Region/Callees.h"
#include "llvm/IR/DiagnosticHandler.h"

namespace offload {

/// Whether the module will be linked by a linker that loads the plugin.
/// IsForLto is what the pass builder has said, if it says anything.
bool willMeetLinker(const llvm::Module &M, const Options &Opts, bool IsForLto);

/// While compiling: whether F can reach a function that only the linker sees.
bool reachesOtherFiles(llvm::Function &F);

/// While compiling: adds the sources. Then leaves the Deferred functions as
/// they are for the linker, together with the options that they were given.
void prepareForLinker(llvm::Module &M,
                      llvm::ArrayRef<llvm::Function *> Deferred,
                      const Options &Opts);

/// Which kinds of remarks were asked for.
struct RemarkKinds {
  bool Passed = false, Missed = false, Analysis = false;
};

/// Functions with regions that were compiled with the same options.
struct DeferredGroup {
  Options Opts;
  RemarkKinds Remarks;
  llvm::SmallVector<llvm::Function *> Holders;
};

/// While linking: undoes prepareForLinker. The sources live as long as this.
class LinkedProgram {
public:
  explicit LinkedProgram(llvm::Module &M);
  LinkedProgram(const LinkedProgram &) = delete;
  LinkedProgram &operator=(const LinkedProgram &) = delete;
  ~LinkedProgram();

  SourceMap Sources;
  llvm::SmallVector<DeferredGroup, 1> Groups;

private:
  llvm::SmallVector<llvm::Function *, 0> Copies;
};

/// While it lives, prints the remarks that the compile command asked for, since
/// the link command seldom repeats its flags.
class RemarkPrinter {
public:
  RemarkPrinter(llvm::LLVMContext &Context, RemarkKinds Kinds);
  RemarkPrinter(const RemarkPrinter &) = delete;
  RemarkPrinter &operator=(const RemarkPrinter &) = delete;
  ~RemarkPrinter();

private:
  llvm::LLVMContext &Context;
  std::unique_ptr<llvm::DiagnosticHandler> Linkers;
};

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_LINKTIME_H
