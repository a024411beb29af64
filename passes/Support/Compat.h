//===- Compat.h - What differs between LLVM 19 and 22 ---------------------===//
//
// The only place that tests LLVM's version. Other code uses these names.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_COMPAT_H
#define OFFLOAD_PASSES_SUPPORT_COMPAT_H

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace offload {

/// Whether LLVM's own SPIR-V back end is mature enough to use.
constexpr bool HasSpirvBackEnd = LLVM_VERSION_MAJOR >= 22;

/// Whether llvm.lifetime.start takes a size before its pointer.
constexpr bool LifetimeHasSize = LLVM_VERSION_MAJOR < 22;

#if LLVM_VERSION_MAJOR >= 22
using TripleName = llvm::Triple;

/// Both take the barrier's number.
constexpr llvm::StringLiteral PtxBarrier =
    "llvm.nvvm.barrier.cta.sync.aligned.all";

inline llvm::SCEVExpander makeExpander(llvm::ScalarEvolution &SE) {
  return llvm::SCEVExpander(SE, "offload");
}

inline bool mayEscape(const llvm::Value *Pointer) {
  return llvm::PointerMayBeCaptured(Pointer, /*ReturnCaptures=*/true);
}
#else
using TripleName = std::string;

constexpr llvm::StringLiteral PtxBarrier = "llvm.nvvm.bar.sync";

inline llvm::Intrinsic::ID getMinMaxIntrinsic(llvm::SelectPatternFlavor Kind) {
  if (Kind == llvm::SPF_SMIN || Kind == llvm::SPF_SMAX)
    return Kind == llvm::SPF_SMIN ? llvm::Intrinsic::smin
                                  : llvm::Intrinsic::smax;
  return Kind == llvm::SPF_UMIN ? llvm::Intrinsic::umin : llvm::Intrinsic::umax;
}

inline llvm::SCEVExpander makeExpander(llvm::ScalarEvolution &SE) {
  return llvm::SCEVExpander(SE, SE.getDataLayout(), "offload");
}

inline bool mayEscape(const llvm::Value *Pointer) {
  return llvm::PointerMayBeCaptured(Pointer, /*ReturnCaptures=*/true,
                                    /*StoreCaptures=*/true);
}
#endif

/// Removes what the parameter's attributes say of accesses through it.
inline void dropPointerPromises(llvm::Argument &Parameter) {
  using llvm::Attribute;
  for (Attribute::AttrKind Kind :
       {Attribute::NoAlias, Attribute::ReadOnly, Attribute::ReadNone,
        Attribute::WriteOnly, Attribute::NoFree, Attribute::Initializes,
#if LLVM_VERSION_MAJOR >= 22
        Attribute::Captures
#else
        Attribute::NoCapture
#endif
       })
    Parameter.removeAttr(Kind);
}

/// The object whose life the marker starts or ends.
inline llvm::Value *lifetimeObject(const llvm::CallBase &Marker) {
  return Marker.getArgOperand(Marker.arg_size() - 1);
}

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_COMPAT_H
