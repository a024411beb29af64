// Each body meets all others. A thread for each body reads the others' fields
// as broadcasts, and loads several of them ahead of its roots and divisions.
// REQUIRES: gpusim
// RUN: %differential %s --parallel --levels 2 --devices cuda --tolerance 1e-4 --env OFFLOAD_VARIANT=plain
// RUN: rm -rf %t.temps
// RUN: %offload-cxx -O2 -mllvm -offload-targets=ptx -mllvm -offload-save-temps=%t.temps %s -o %t
// RUN: grep -h -e ld.global -e sqrt %t.temps/*.ptx | FileCheck %s --check-prefix=PTX
// PTX-COUNT-16: ld.global
// PTX:          sqrt.rn.f32
// RUN: %on-gpusim GPUSIM_SAMPLE=1 OFFLOAD_TRACE=%t.trace %t large > /dev/null
// RUN: grep '"kernel"' %t.trace | FileCheck %s --implicit-check-not=cooperative
// CHECK: all_pairs.cpp

#include "check.h"
#include <cmath>
#include <offload.h>
#include <vector>

struct Body {
  float X, Y, Z, Mass, Pull, Spare[2];
};

int main(int Count, char **) {
  std::vector<Body> Bodies(opaque(Count > 1 ? 32768 : 203));
  for (Body &B : Bodies)
    B = {float(random_unit()),
         float(random_unit()),
         float(random_unit()),
         1,
         0,
         {}};
  enter_gpu();
  for (Body &B : Bodies) {
    float Sum = 0;
    for (const Body &Other : Bodies) {
      float X = Other.X - B.X, Y = Other.Y - B.Y, Z = Other.Z - B.Z;
      Sum += Other.Mass / std::sqrt(X * X + Y * Y + Z * Z + 0.01f);
    }
    B.Pull = Sum;
  }
  exit_gpu();
  check_f32("bodies", &Bodies[0].X, Bodies.size() * 7);
}
