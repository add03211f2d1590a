#pragma once

#include <span>
#include <string>
#include <vector>

// Charts as SVG. This layer holds no wording, and escapes what it is given. Names of lines and
// points go in a legend under their panel, where no data can collide with them.

namespace oddsmith {

/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
enum class Ink { blue, vermilion, green, orange, purple, black, grey };
enum class Stroke { heavy, light, dashed, dotted, marker };

struct Point {
  double x = 0;
  double y = 0;
};

/// A line through the points, with a gap at each NaN, or a marker on each.
struct Series {
  std::string label;  ///< if empty, the legend leaves it out
  Ink ink = Ink::blue;
  Stroke stroke = Stroke::heavy;
  std::vector<Point> points;
};

/// The range is widened to round numbers.
struct Axis {
  std::string title;
  double min = 0;
  double max = 1;
  bool percent = false;
};

struct Panel {
  std::string title;
  std::string subtitle;
  Axis x;
  Axis y;
  std::vector<Series> series;  ///< the first is drawn on top; parts outside the axes are cut off
};

/// The panels side by side under a heading.
std::string chart_svg(const std::string& heading, std::span<const Panel> panels);

}  // namespace oddsmith
