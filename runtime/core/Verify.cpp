//===- Verify.cpp - OFFLOAD_VERIFY ----------------------------------------===//

#include "core/Verify.h"

#include "core/Settings.h"
#include "support/HostMemory.h"
#include "support/Text.h"

#include <cinttypes>
#include <cmath>
#include <cstring>

namespace offload::rt {

using namespace abi;

Verification::Verification(const Execution &Run, const Footprint &Data,
                           std::string DeviceName, const abi::Region &Region)
    : Unit(&Run.Record), DeviceName(std::move(DeviceName)),
      RegionName(format("at %s:%" PRIu64 " (%s)", Region.File, Region.Line,
                        Region.Function)) {
  for (Word I = 0; I < Run.Unit.NumArrays; ++I) {
    const Array &Kind = Run.Unit.Arrays[I];
    if (Kind.Flags & ArrayCell)
      continue;
    const Extent &Stores = Data.Stores[I];
    Output Out{Kind.Name ? Kind.Name : "", Kind.Element, Run.Call.Bases[I], {}};
    auto Keep = [&](Range R, const Lattice &Runs) {
      Piece &P = Out.Pieces.emplace_back();
      P.Runs = Runs;
      P.Of = R;
      P.Values.resize(R.size());
      readCarefully(P.Values.data(), R);
    };
    for (Range R : Stores.Solid)
      Keep(R, Lattice::solid(R));
    for (const Lattice &Runs : Stores.Strided)
      for (Range R : coverOf(Runs))
        Keep(R, Runs);
    Outputs.push_back(std::move(Out));
  }
}

namespace {

struct Difference {
  Address At = UINT64_MAX;
  uint64_t ElementBytes = 1;
  std::string Device, Serial;
};

/// Finds the first element that differs among those that a piece's runs hold.
template <typename Element> class Scanner {
public:
  Scanner(const Lattice &Runs, Range Of, const char *Device, const char *Serial)
      : Runs(Runs), Of(Of), Device(Device), Serial(Serial) {}

  void findFirst(double Tolerance, Difference &First) const {
    double Typical = Tolerance > 0 ? typicalMagnitude() : 0;
    walk([&](Address A, Element Got, Element Wanted) {
      if (isClose(Got, Wanted, Tolerance, Typical))
        return true;
      if (A < First.At)
        First = {A, sizeof(Element), print(Got), print(Wanted)};
      return false;
    });
  }

private:
  template <typename Visitor> void walk(Visitor Visit) const {
    Runs.walk(Of, [&](Range Run) {
      for (Address A = Run.Begin; A + sizeof(Element) <= Run.End;
           A += sizeof(Element)) {
        Element Got, Wanted;
        std::memcpy(&Got, Device + (A - Of.Begin), sizeof Got);
        std::memcpy(&Wanted, Serial + (A - Of.Begin), sizeof Wanted);
        if (!Visit(A, Got, Wanted))
          return false;
      }
      return true;
    });
  }

  /// The median. An element near zero is often the difference of larger ones,
  /// and carries their rounding error.
  double typicalMagnitude() const {
    std::vector<double> Sizes;
    walk([&](Address, Element, Element Wanted) {
      if (std::isfinite(double(Wanted)))
        Sizes.push_back(std::fabs(double(Wanted)));
      return true;
    });
    if (Sizes.empty())
      return 0;
    auto Middle = Sizes.begin() + Sizes.size() / 2;
    std::nth_element(Sizes.begin(), Middle, Sizes.end());
    return *Middle;
  }

  static bool isClose(Element Got, Element Wanted, double Tolerance,
                      double Typical) {
    if constexpr (std::is_floating_point_v<Element>) {
      if (std::isnan(Got) || std::isnan(Wanted))
        return std::isnan(Got) && std::isnan(Wanted);
      if (std::isfinite(Wanted) && Tolerance > 0)
        return std::fabs(double(Got) - Wanted) <=
               Tolerance * (std::fabs(Wanted) + Typical);
    }
    return Got == Wanted;
  }

  static std::string print(Element Value) {
    if constexpr (std::is_floating_point_v<Element>)
      return format("%.*g", std::numeric_limits<Element>::max_digits10,
                    double(Value));
    else
      return std::to_string(Value);
  }

  const Lattice &Runs;
  Range Of;
  const char *Device, *Serial;
};

} // namespace

Error Verification::compare() const {
  for (const Output &Out : Outputs) {
    Difference First;
    for (const Piece &P : Out.Pieces) {
      std::vector<char> Serial(P.Of.size());
      readCarefully(Serial.data(), P.Of);
      auto Scan = [&](auto Example, double Tolerance) {
        if (Tolerance > 0)
          Tolerance = settings().Tolerance.value_or(Tolerance);
        Scanner<decltype(Example)>(P.Runs, P.Of, P.Values.data(), Serial.data())
            .findFirst(Tolerance, First);
      };
      switch (Out.Element) {
      case Int16:
        Scan(int16_t(), 0);
        break;
      case Int32:
        Scan(int32_t(), 0);
        break;
      case Int64:
        Scan(int64_t(), 0);
        break;
      case Float32:
        Scan(float(), 1e-4);
        break;
      case Float64:
        Scan(double(), 1e-9);
        break;
      default:
        Scan(uint8_t(), 0);
      }
    }
    if (First.At == UINT64_MAX)
      continue;
    std::string Element =
        Out.Base
            ? format("%s[%" PRId64 "]%s", Out.Name.c_str(),
                     int64_t(First.At - Out.Base) / int64_t(First.ElementBytes),
                     Out.Element == Bytes ? ", counted in bytes," : "")
            : format("the element of %s at %p", Out.Name.c_str(),
                     static_cast<void *>(pointerTo(First.At)));
    return {Reason::Mismatch, "in the region " + RegionName + ", " + Element +
                                  " is " + First.Device + " on " + DeviceName +
                                  " but " + First.Serial + " in serial code"};
  }
  return {};
}

} // namespace offload::rt
