// What PCL computes for a cloud. write_fixtures.py runs it.
//
// Reads "points triples", then that many "x y z" and "i j k". Prints a line "name values..." for
// each result.
#include <cstdio>
#include <iostream>
#include <pcl/features/pfh_tools.h>

#include "descriptors.hpp"

std::vector<int> corners;

// ESF draws its corners with rand() modulo the cloud's size, so this fixes its triangles.
extern "C" int rand() noexcept {
  static std::size_t drawn = 0;
  return corners[drawn++ % corners.size()];
}

template <typename Rows, typename Columns>
void print(const char* name, const Rows& rows, Columns columns) {
  std::printf("%s", name);
  for (const auto& row : rows)
    for (float value : columns(row)) std::printf(" %.9g", value);
  std::printf("\n");
}

int main() {
  int point_count, triple_count;
  std::cin >> point_count >> triple_count;
  auto raw = pcl::make_shared<Cloud>(point_count, 1);
  for (auto& point : *raw) std::cin >> point.x >> point.y >> point.z;
  corners.resize(3 * triple_count);
  for (int& corner : corners) std::cin >> corner;

  auto xyz = [](const Point& p) { return std::array{p.x, p.y, p.z}; };
  auto single = [](float value) { return std::array{value}; };
  const auto cloud = downsample(raw, leaf);
  const auto normals = estimate_normals(cloud);
  print("points", *cloud, xyz);
  print("normals", *normals, [](auto& n) { return std::array{n.normal_x, n.normal_y, n.normal_z}; });

  // VFH shows φ only in bins, so ask its per-point function with the same centroid and mean normal.
  Eigen::Vector4f centroid, mean_normal = Eigen::Vector4f::Zero();
  pcl::compute3DCentroid(*cloud, centroid);
  for (const auto& normal : *normals) mean_normal += normal.getNormalVector4fMap() / cloud->size();
  std::vector<std::array<float, 2>> pairs(cloud->size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    float theta, alpha;
    pcl::computePairFeatures(centroid, mean_normal, (*cloud)[i].getVector4fMap(),
                             (*normals)[i].getNormalVector4fMap(), theta, alpha, pairs[i][0],
                             pairs[i][1]);
  }
  print("phi_and_distance", pairs, [](auto& pair) { return pair; });
  print("vfh", vfh(cloud, normals).histogram, single);
  print("esf", esf(cloud).histogram, single);

  const auto patches = downsample(cloud, surface_radius);
  print("patches", *patches, xyz);
  print("radii", rsd(patches, cloud, normals),
        [](auto& radii) { return std::array<float, 3>{radii.r_min, radii.r_max, float(category(radii))}; });
}
