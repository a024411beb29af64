//===- Verify.h - Comparing a device's results with the serial ones -------===//
//
// Under OFFLOAD_VERIFY a unit runs on a device, its results are put aside, and
// the serial loops run from the same inputs. The two results are then compared.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_VERIFY_H
#define OFFLOAD_RUNTIME_LAUNCH_VERIFY_H

#include "launch/Execution.h"

namespace offload::rt {

/// A device's results, kept aside while the serial loops run.
class Verification {
public:
  /// Copies what the unit wrote. It must be current on the host.
  Verification(const Execution &Run, const Footprint &Data,
               std::string DeviceName, const abi::Region &Region);

  /// See __offload_expect and __offload_sample.
  void expect(const char *Name, Address At, Word Value, Word Element,
              Word Terms);
  void sample();

  /// Names the first element or scalar in which the host now differs, if there
  /// is one.
  Error compare() const;

  /// Adds what compare looks at.
  void countIn(VerifyTally &Tally) const;

  UnitRecord &unit() const { return *Unit; }

private:
  struct Piece {
    StridedRange Runs;
    Range Of;
    std::vector<char> Values;
  };
  struct Output {
    std::string Name;
    Word Element;
    Address Base;
    std::vector<Piece> Pieces;
    std::vector<abi::Field> Fields;
  };
  struct Scalar {
    std::string Name;
    Address At;
    Word Element, Terms;
    Word Device, Serial;
    /// The greatest magnitude so far. A sum keeps the rounding error of that.
    double Peak;
  };

  Error compare(const Output &Out) const;
  Error compare(const Scalar &S) const;
  Error mismatch(const std::string &What, const std::string &Device,
                 const std::string &Serial) const;

  UnitRecord *Unit;
  std::string DeviceName, RegionName;
  std::vector<Output> Outputs;
  std::vector<Scalar> Scalars;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_VERIFY_H
