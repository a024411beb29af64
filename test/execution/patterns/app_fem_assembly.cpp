// Assembles linear triangles: a local matrix per element, scattered into CSR
// values and a load vector.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <algorithm>
#include <array>
#include <offload.h>
#include <set>
#include <stdexcept>
#include <vector>

struct Node {
  double x, y;
};
struct Mesh {
  std::vector<Node> nodes;
  std::vector<std::array<int, 3>> triangles;
};
struct Sparse {
  std::vector<int> start{0}, column;
  std::vector<double> value;
  double &entry(int i, int j) {
    auto found = std::lower_bound(column.begin() + start[i],
                                  column.begin() + start[i + 1], j);
    return value[found - column.begin()];
  }
};

static void assemble(const Mesh &mesh, double reaction, Sparse &matrix,
                     std::vector<double> &load) {
  for (const auto &tri : mesh.triangles) {
    const Node &p = mesh.nodes[tri[0]], &q = mesh.nodes[tri[1]],
               &r = mesh.nodes[tri[2]];
    const double gx[3] = {q.y - r.y, r.y - p.y, p.y - q.y},
                 gy[3] = {r.x - q.x, p.x - r.x, q.x - p.x};
    const double area = 0.5 * (gx[0] * gy[1] - gx[1] * gy[0]);
    if (area <= 0)
      throw std::runtime_error("inverted element");
    for (int a = 0; a < 3; ++a) {
      load[tri[a]] += area / 3 * (1 + mesh.nodes[tri[a]].x);
      for (int b = 0; b < 3; ++b)
        matrix.entry(tri[a], tri[b]) +=
            (gx[a] * gx[b] + gy[a] * gy[b]) / (4 * area) +
            reaction * area * (1 + (a == b)) / 12;
    }
  }
}

int main() {
  const int side = opaque(70);
  Mesh mesh;
  for (int i = 0; i < side * side; ++i) {
    mesh.nodes.push_back(
        {i % side + 0.3 * random_unit(), i / side + 0.3 * random_unit()});
    if (i % side == side - 1 || i / side == side - 1)
      continue;
    mesh.triangles.push_back({i, i + 1, i + side});
    mesh.triangles.push_back({i + 1, i + side + 1, i + side});
  }
  std::vector<std::set<int>> coupled(mesh.nodes.size());
  for (const auto &tri : mesh.triangles)
    for (int node : tri)
      coupled[node].insert(tri.begin(), tri.end());
  Sparse matrix;
  for (const auto &row : coupled) {
    matrix.column.insert(matrix.column.end(), row.begin(), row.end());
    matrix.start.push_back(int(matrix.column.size()));
  }
  matrix.value.resize(matrix.column.size());
  std::vector<double> load(mesh.nodes.size());

  enter_gpu();
  assemble(mesh, 0.7, matrix, load);
  exit_gpu();

  printf("%zu elements, %zu entries\n", mesh.triangles.size(),
         matrix.value.size());
  check_f64("matrix", matrix.value.data(), matrix.value.size());
  check_f64("load", load.data(), load.size());
}
