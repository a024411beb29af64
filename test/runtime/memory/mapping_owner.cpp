// offload::mapping keeps an object's array on the device for its life.
// RUN: %differential %s --parallel --at-most bytes_to_device=90000 \
// RUN:   --at-most bytes_from_device=170000
#include <cstdio>
#include <offload.h>
#include <vector>

class Field {
public:
  explicit Field(int count)
      : values_(count, 1), mapping_(values_.data(), count * sizeof(long)) {}

  void step() {
    offload::region region;
    for (long &value : values_)
      value = value * 3 % 1000003;
  }
  long first() const {
    mapping_.update_host();
    return values_[0];
  }

private:
  std::vector<long> values_;
  offload::mapping mapping_;
};

// Destroyed after the driver has shut down.
static struct Survivor {
  Field field{10000};
  ~Survivor() { std::printf("%ld\n", field.first()); }
} survivor;

int main() {
  Field moved = std::move(survivor.field);
  for (int t = 0; t < 20; ++t)
    moved.step();
  std::printf("%ld\n", moved.first());
  survivor.field = std::move(moved);
  survivor.field.step();
}
