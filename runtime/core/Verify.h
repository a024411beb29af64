//===- Verify.h - OFFLOAD_VERIFY ------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CORE_VERIFY_H
#define OFFLOAD_RUNTIME_CORE_VERIFY_H

#include "core/Execution.h"

namespace offload::rt {

/// A device's results, kept aside while the serial loops run.
class Verification {
public:
  /// Copies what the unit wrote. It must be current on the host.
  Verification(const Execution &Run, const Footprint &Data,
               std::string DeviceName, const abi::Region &Region);

  /// Names the first element in which the host now differs, if there is one.
  Error compare() const;

  UnitRecord &unit() const { return *Unit; }

private:
  struct Piece {
    Lattice Runs;
    Range Of;
    std::vector<char> Values;
  };
  struct Output {
    std::string Name;
    Word Element;
    Address Base;
    std::vector<Piece> Pieces;
  };

  UnitRecord *Unit;
  std::string DeviceName, RegionName;
  std::vector<Output> Outputs;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_CORE_VERIFY_H
