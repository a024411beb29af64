//===- Session.cpp - What every stage is given ----------------------------===//

#include "Support/Session.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace offload;

void Session::save(const Module &Host, const Twine &Suffix,
                   function_ref<void(raw_ostream &)> Write) const {
  if (Opts.SaveTemps.empty())
    return;
  SmallString<128> Path(Opts.SaveTemps);
  sys::path::append(Path,
                    sys::path::stem(Host.getSourceFileName()) + "." + Suffix);
  Error E = errorCodeToError(sys::fs::create_directories(Opts.SaveTemps));
  if (!E)
    E = writeToOutput(Path, [&](raw_ostream &OS) {
      Write(OS);
      return Error::success();
    });
  if (E)
    Host.getContext().emitError("-offload-save-temps: cannot write " + Path +
                                ": " + toString(std::move(E)));
}
