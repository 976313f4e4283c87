// PCL's own classes, called as a user of the library would. Shared by the peer and the oracle.
#pragma once

#include <pcl/common/centroid.h>
#include <pcl/features/esf.h>
#include <pcl/features/impl/grsd.hpp>
#include <pcl/features/normal_3d.h>
#include <pcl/features/rsd.h>
#include <pcl/features/vfh.h>
#include <pcl/filters/voxel_grid.h>
#include <pcl/point_types.h>
#include <pcl/search/kdtree.h>

using Point = pcl::PointXYZ;
using Cloud = pcl::PointCloud<Point>;
using Normals = pcl::PointCloud<pcl::Normal>;

constexpr float leaf = 0.0045f, normal_radius = 0.010f, surface_radius = 0.015f;

inline Cloud::Ptr downsample(const Cloud::ConstPtr& cloud, float side) {
  pcl::VoxelGrid<Point> grid;
  grid.setInputCloud(cloud);
  grid.setLeafSize(side, side, side);
  auto centroids = pcl::make_shared<Cloud>();
  grid.filter(*centroids);
  return centroids;
}

inline Normals::Ptr estimate_normals(const Cloud::ConstPtr& cloud) {
  pcl::NormalEstimation<Point, pcl::Normal> estimation;
  estimation.setInputCloud(cloud);
  estimation.setRadiusSearch(normal_radius);
  auto normals = pcl::make_shared<Normals>();
  estimation.compute(*normals);
  return normals;
}

inline pcl::VFHSignature308 vfh(const Cloud::ConstPtr& cloud, const Normals::ConstPtr& normals) {
  pcl::VFHEstimation<Point, pcl::Normal, pcl::VFHSignature308> estimation;
  estimation.setInputCloud(cloud);
  estimation.setInputNormals(normals);
  estimation.setFillSizeComponent(true);
  pcl::PointCloud<pcl::VFHSignature308> signature;
  estimation.compute(signature);
  return signature[0];
}

inline pcl::ESFSignature640 esf(const Cloud::ConstPtr& cloud) {
  static pcl::ESFEstimation<Point, pcl::ESFSignature640> estimation;  // Its grid is costly to make.
  estimation.setInputCloud(cloud);
  pcl::PointCloud<pcl::ESFSignature640> signature;
  estimation.compute(signature);
  return signature[0];
}

inline pcl::PointCloud<pcl::PrincipalRadiiRSD> rsd(const Cloud::ConstPtr& queries,
                                                   const Cloud::ConstPtr& cloud,
                                                   const Normals::ConstPtr& normals) {
  pcl::RSDEstimation<Point, pcl::Normal, pcl::PrincipalRadiiRSD> estimation;
  estimation.setInputCloud(queries);
  estimation.setSearchSurface(cloud);
  estimation.setInputNormals(normals);
  estimation.setSearchMethod(pcl::make_shared<pcl::search::KdTree<Point>>(/*sorted=*/true));
  estimation.setRadiusSearch(surface_radius);
  pcl::PointCloud<pcl::PrincipalRadiiRSD> radii;
  estimation.compute(radii);
  return radii;
}

inline int category(const pcl::PrincipalRadiiRSD& radii) {
  using Grsd = pcl::GRSDEstimation<Point, pcl::Normal, pcl::GRSDSignature21>;
  return Grsd::getSimpleType(radii.r_min, radii.r_max);
}
