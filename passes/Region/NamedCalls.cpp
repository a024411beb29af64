//===- NamedCalls.cpp - Library functions that must not be inlined --------===//

#include "Region/NamedCalls.h"

using namespace llvm;
using namespace offload;

int offload::referenceCountStep(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (!Name.starts_with("_ZNSt16_Sp_counted_baseI"))
    return 0;
  return int(Name.ends_with("15_M_add_ref_copyEv")) -
         int(Name.ends_with("10_M_releaseEv"));
}

// Which stream it is may only show once the function around it is inlined.
bool offload::isKnownOnlyAsCall(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  return referenceCountStep(Call) || Name == "_ZNSolsEPFRSoS_E" ||
         (Name.consume_front("_ZNSolsE") && Name.size() == 1) ||
         Name.starts_with(
             "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_");
}
