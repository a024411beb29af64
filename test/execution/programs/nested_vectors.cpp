// Life on a torus of nested vectors, which are swapped after each generation.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=200000 \
// RUN:   --at-most bytes_from_device=200000

#include "check.h"
#include <offload.h>
#include <vector>

using Board = std::vector<std::vector<int>>;

int main() {
  int rows = opaque(90), columns = opaque(110);
  Board now(rows, std::vector<int>(columns)), next = now;
  for (auto &row : now)
    for (int &cell : row)
      cell = random_u32() % 3 == 0;

  enter_gpu();
  for (int generation = 0; generation < 20; ++generation) {
    for (int y = 0; y < rows; ++y)
      for (int x = 0; x < columns; ++x) {
        int around = -now[y][x];
        for (int dy = -1; dy <= 1; ++dy)
          for (int dx = -1; dx <= 1; ++dx)
            around += now[(y + dy + rows) % rows][(x + dx + columns) % columns];
        next[y][x] = around == 3 || (around == 2 && now[y][x]);
      }
    now.swap(next);
  }
  exit_gpu();

  for (auto &row : now)
    check_bytes("row", row.data(), columns * sizeof(int));
}
