// The paper's 48 features with PCL and plain OpenCV, on one core.
//
//   peer FOCAL_LENGTH CENTRE_COLUMN CENTRE_ROW DEPTH_OFFSET METRES_A_UNIT ROUNDS FRAME.png...
//
// Prints a line for each frame of each round: its CPU seconds, then its features.
// ESF is PCL's unmodified class, so triangles are classed by PCL's rule and not by ESF2's.
#include <cstdio>
#include <ctime>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <pcl/common/common.h>
#include <pcl/common/eigen.h>

#include "descriptors.hpp"

// ESF seeds itself from the clock's second. A counter gives each call its own triangles.
extern "C" time_t time(time_t*) noexcept {
  static time_t calls = 0;
  return ++calls;
}

struct Camera {
  double focal_length, centre_column, centre_row, depth_offset, unit;
};

void fill_small_holes(cv::Mat& mask) {
  std::vector<std::vector<cv::Point>> outlines;
  std::vector<cv::Vec4i> hierarchy;
  cv::findContours(mask, outlines, hierarchy, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
  for (int i = 0; i < int(outlines.size()); ++i) {
    const cv::Rect box = cv::boundingRect(outlines[i]);
    if (hierarchy[i][3] >= 0 && std::max(box.width, box.height) - 2 <= 35)
      cv::drawContours(mask, outlines, i, 255, cv::FILLED);
  }
}

cv::Point hand_centre(const cv::Mat& mask, cv::Point nearest, int width) {
  const cv::Rect box = cv::boundingRect(mask);
  cv::Mat blurred, dilated;
  mask(box).convertTo(blurred, CV_32F);
  cv::GaussianBlur(blurred, blurred, {width, width}, 0, 0, cv::BORDER_CONSTANT);
  cv::dilate(blurred, dilated, {});
  double brightest;
  cv::minMaxLoc(blurred, nullptr, &brightest);
  std::vector<cv::Point> peaks;
  cv::findNonZero((blurred == dilated) & (blurred >= 0.85 * brightest), peaks);
  auto cost = [&](cv::Point p) { return cv::norm(p + box.tl() - nearest) - blurred.at<float>(p); };
  auto cheaper = [&](cv::Point a, cv::Point b) { return cost(a) < cost(b); };
  return *std::min_element(peaks.begin(), peaks.end(), cheaper) + box.tl();
}

double coverage(const cv::Mat& mask, cv::Point centre, int radius) {
  const cv::Rect frame({}, mask.size());
  int area = 0, covered = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx)
      if (dx * dx + dy * dy <= radius * radius) {
        const cv::Point pixel = centre + cv::Point(dx, dy);
        ++area;
        covered += frame.contains(pixel) && mask.at<uchar>(pixel);
      }
  return double(covered) / area;
}

// The last row of the palm circle.
int wrist_row(const cv::Mat& mask, cv::Point centre) {
  for (int radius = 1;;) {
    double best;
    while ((best = coverage(mask, centre, radius)) >= 0.95) ++radius;
    const cv::Point start = centre;
    for (int dy = -1; dy <= 1; ++dy)
      for (int dx = -1; dx <= 1; ++dx)
        if (const double share = coverage(mask, start + cv::Point(dx, dy), radius); share > best)
          best = share, centre = start + cv::Point(dx, dy);
    if (best < 0.95) return centre.y + radius;
  }
}

Cloud::Ptr hand_points(const cv::Mat& depth, const Camera& camera) {
  cv::Mat steady, mask;
  cv::medianBlur(depth, steady, 3);
  double nearest;
  cv::Point nearest_pixel;
  cv::minMaxLoc(steady, &nearest, nullptr, &nearest_pixel, nullptr, steady > 0);
  cv::Mat in_range;
  cv::inRange(depth, nearest - 0.03 / camera.unit, nearest + 0.1 / camera.unit, in_range);
  cv::morphologyEx(in_range, mask, cv::MORPH_OPEN, {});
  cv::morphologyEx(mask, mask, cv::MORPH_CLOSE, {});
  fill_small_holes(mask);

  auto cloud = pcl::make_shared<Cloud>();
  if (!cv::countNonZero(mask)) return cloud;
  const int width = int(100 / 365.7 * camera.focal_length / (nearest * camera.unit)) | 1;
  const int last_row = wrist_row(mask, hand_centre(mask, nearest_pixel, width));
  for (int row = 0; row <= std::min(last_row, depth.rows - 1); ++row)
    for (int column = 0; column < depth.cols; ++column)
      if (mask.at<uchar>(row, column) && in_range.at<uchar>(row, column)) {
        const double z = depth.at<ushort>(row, column) * camera.unit;
        const double pitch = (z + camera.depth_offset) / camera.focal_length;
        cloud->emplace_back(pitch * (camera.centre_column - column),
                            pitch * (camera.centre_row - row), z);
      }
  return cloud;
}

void add_moments(const float* histogram, int bins, std::vector<double>& features) {
  double weight = 0, total = 0, squares = 0;
  for (int i = 0; i < bins; ++i)
    weight += histogram[i], total += histogram[i] * i, squares += histogram[i] * i * i;
  const double mean = weight ? total / weight : 0;
  features.push_back(mean);
  features.push_back(weight ? std::sqrt(std::max(squares / weight - mean * mean, 0.0)) : 0);
}

void add_cell(const Cloud::Ptr& cell, const Normals::Ptr& normals, std::vector<double>& features) {
  if (cell->size() < 5) return features.resize(features.size() + 16);
  const auto viewpoint = vfh(cell, normals);
  for (int first : {90, 135}) add_moments(viewpoint.histogram + first, 45, features);
  const auto shape = esf(cell);
  for (int first : {0, 64, 128}) add_moments(shape.histogram + first, 64, features);

  double smooth = 0, sharp = 0;
  for (const auto& radii : rsd(downsample(cell, surface_radius), cell, normals))
    ++(category(radii) % 4 ? smooth : sharp);

  Eigen::Matrix3d covariance;
  Eigen::Vector4d centroid;
  Eigen::Vector3d e;  // Ascending.
  pcl::computeMeanAndCovarianceMatrix(*cell, covariance, centroid);
  pcl::eigen33(covariance, e);
  e = (e / e.sum()).cwiseMax(1e-12);
  const double entropy = -(e.array() * e.array().log()).sum();
  features.insert(features.end(), {smooth, sharp, entropy, e[0], 1 - e[1] / e[2], e[0] / e[2]});
}

std::vector<double> describe(const cv::Mat& depth, const Camera& camera) {
  const auto points = hand_points(depth, camera);
  if (points->empty()) return std::vector<double>(48);
  const auto cloud = downsample(points, leaf);
  const auto normals = estimate_normals(cloud);
  pcl::Indices kept;
  for (int i = 0; i < int(cloud->size()); ++i)
    if (std::isfinite((*normals)[i].normal_x)) kept.push_back(i);
  Eigen::Vector4f low, high;
  pcl::getMinMax3D(*cloud, kept, low, high);
  pcl::Indices cells[3];
  for (int i : kept)
    cells[std::min(int(3 * (high.y() - (*cloud)[i].y) / (high.y() - low.y())), 2)].push_back(i);
  std::vector<double> features;
  for (const auto& cell : cells)
    add_cell(pcl::make_shared<Cloud>(*cloud, cell), pcl::make_shared<Normals>(*normals, cell),
             features);
  return features;
}

int main(int count, char** words) {
  cv::setNumThreads(1);
  const Camera camera{atof(words[1]), atof(words[2]), atof(words[3]), atof(words[4]),
                      atof(words[5])};
  for (int round = 0; round < atoi(words[6]); ++round)
    for (int word = 7; word < count; ++word) {
      const cv::Mat depth = cv::imread(words[word], cv::IMREAD_UNCHANGED);
      const std::clock_t start = std::clock();
      const auto features = describe(depth, camera);
      std::printf("%g", double(std::clock() - start) / CLOCKS_PER_SEC);
      for (double value : features) std::printf(" %g", value);
      std::printf("\n");
    }
}
