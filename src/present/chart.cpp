#include "present/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "oddsmith/document.hpp"
#include "present/escape.hpp"
#include "present/numbers.hpp"

namespace oddsmith {
namespace {

constexpr double margin = 20;
constexpr double plot_size = 290;
constexpr double left_gutter = 62;  // for the vertical axis
constexpr double panel_width = left_gutter + plot_size + 28;

struct Font {
  double size;
  std::string_view attributes;

  double line_height() const { return std::round(size * 1.4); }
};

constexpr Font heading_font{16, R"(font-weight="600" fill="#1a1a1a")"};
constexpr Font title_font{14, R"(font-weight="600" fill="#1a1a1a")"};
constexpr Font label_font{12, R"(fill="#333")"};
constexpr Font quiet_font{12, R"(fill="#666")"};
constexpr Font tick_font{11, R"(fill="#666")"};

/// The reader's font is unknown, so this errs on the wide side.
double text_width(std::string_view text, const Font& font) {
  double ems = 0.62 * static_cast<double>(display_width(text));
  for (const char c : text) {
    if (std::string_view("MWmw@%").find(c) != std::string_view::npos) ems += 0.35;
    if (std::string_view(" .,:;'()fijlrt").find(c) != std::string_view::npos) ems -= 0.2;
    if (c >= 'A' && c <= 'Z') ems += 0.12;
  }
  return ems * font.size;
}

std::vector<std::string> lines_within(const std::string& text, double width, const Font& font) {
  constexpr std::size_t most_lines = 3;
  if (text.empty()) return {};
  for (auto cells = static_cast<std::size_t>(width / font.size * 2.4);; --cells) {
    auto lines = wrap(shorten(text, cells * most_lines), cells);
    const auto fits = [&](const std::string& line) { return text_width(line, font) <= width; };
    if (cells == 1 || std::ranges::all_of(lines, fits)) return lines;
  }
}

std::string text_at(Point at, const std::string& text, const Font& font,
                    std::string_view anchor = "start") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="{}" text-anchor="{}" {}>{}</text>)"
                     "\n",
                     at.x, at.y, font.size, anchor, font.attributes, xml_text(text));
}

/// Writes wrapped text whose top is at `at`, and returns its bottom.
double paragraph(std::string& svg, Point at, double width, const std::string& text,
                 const Font& font, std::string_view anchor = "start") {
  for (const std::string& line : lines_within(text, width, font)) {
    svg += text_at({at.x, at.y + font.size}, line, font, anchor);
    at.y += font.line_height();
  }
  return at.y;
}

/// An axis with its ticks chosen.
class Ruler {
 public:
  explicit Ruler(const Axis& axis) : percent_(axis.percent) {
    const double rough = (axis.max > axis.min ? axis.max - axis.min : 1) / 6;
    const double power = std::pow(10.0, std::floor(std::log10(rough)));
    for (const double multiple : {10, 5, 2, 1}) {
      if (multiple * power >= rough) step_ = multiple * power;
    }
    first_ = std::floor(axis.min / step_ + 1e-9);
    steps_ = std::max(1, static_cast<int>(std::ceil(axis.max / step_ - 1e-9) - first_));
  }

  int steps() const { return steps_; }
  /// From 0 at the first tick to 1 at the last.
  double share(double value) const { return (value / step_ - first_) / steps_; }
  std::string label(int tick) const {
    const double value = (first_ + tick) * step_;
    const int decimals = static_cast<int>(std::ceil(-std::log10(step_) - 1e-9));
    if (percent_) return percent_text(value);
    return decimals > 0 && decimals <= 4 ? fixed_text(value, decimals) : significant_text(value, 6);
  }

 private:
  bool percent_;
  double step_ = 1;
  double first_ = 0;
  int steps_ = 1;
};

std::string_view color(Ink ink) {
  constexpr std::array colors{"#0072b2", "#d55e00", "#009e73", "#e69f00",
                              "#cc79a7", "#1a1a1a", "#999"};
  return colors.at(static_cast<std::size_t>(ink));
}

/// Leaves out each point that lies within a fifth of a pixel of a straight line past it.
std::vector<Point> simplified(std::span<const Point> points) {
  if (points.size() <= 2) return {points.begin(), points.end()};
  const Point a = points.front();
  const Point b = points.back();
  const auto distance = [&](const Point& p) {
    const double length = std::hypot(b.x - a.x, b.y - a.y);
    if (length == 0) return std::hypot(p.x - a.x, p.y - a.y);
    return std::abs((b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x)) / length;
  };
  const auto farthest = std::ranges::max_element(points, {}, distance);
  if (distance(*farthest) < 0.2) return {a, b};
  std::vector<Point> result = simplified({points.begin(), farthest + 1});
  const std::vector<Point> rest = simplified({farthest, points.end()});
  result.insert(result.end(), rest.begin() + 1, rest.end());
  return result;
}

/// The points are in pixels.
std::string draw(const Series& series, std::span<const Point> points) {
  const auto is_gap = [](const Point& p) { return !std::isfinite(p.x + p.y); };
  std::string svg;
  if (series.stroke == Stroke::marker) {
    for (const Point& p : points) {
      if (is_gap(p)) continue;
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="5" fill="{}" stroke="#fff" )"
                         "stroke-width=\"1.5\"/>\n",
                         p.x, p.y, color(series.ink));
    }
    return svg;
  }
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(), is_gap);
    char verb = 'M';
    // Rounded first, so that the last bits of a fit cannot decide which of two points is left out.
    std::vector<Point> line(first, end);
    for (Point& p : line) p = {std::round(p.x * 10) / 10, std::round(p.y * 10) / 10};
    for (const Point& p : simplified(line)) {
      svg += fmt::format("{}{:.1f} {:.1f}", std::exchange(verb, 'L'), p.x, p.y);
    }
    first = std::find_if_not(end, points.end(), is_gap);
  }
  constexpr std::array styles{R"(stroke-width="2.4")", R"(stroke-width="1.4")",
                              R"(stroke-width="1.4" stroke-dasharray="6 4")",
                              R"(stroke-width="1.6" stroke-dasharray="1.6 2.6")"};
  return fmt::format(R"(<path d="{}" fill="none" stroke-linejoin="round" stroke="{}" {}/>)"
                     "\n",
                     svg, color(series.ink), styles.at(static_cast<std::size_t>(series.stroke)));
}

// What follows draws with the origin at the top left corner of a panel's plotting area.

std::string draw_axes(const Ruler& x, const Ruler& y) {
  std::string grid;
  std::string labels;
  // Labels that would touch are thinned out.
  double widest = 0;
  for (int i = 0; i <= x.steps(); ++i) widest = std::max(widest, text_width(x.label(i), tick_font));
  const int every = static_cast<int>(std::ceil((widest + 4) * x.steps() / plot_size));
  for (int tick = 0; tick <= x.steps(); ++tick) {
    const double at = plot_size * tick / x.steps();
    grid += fmt::format("M{:.1f} 0v{}", at, plot_size);
    if (tick % every == 0)
      labels += text_at({at, plot_size + 17}, x.label(tick), tick_font, "middle");
  }
  for (int tick = 0; tick <= y.steps(); ++tick) {
    const double at = plot_size - plot_size * tick / y.steps();
    grid += fmt::format("M0 {:.1f}h{}", at, plot_size);
    labels += text_at({-7, at + 4}, y.label(tick), tick_font, "end");
  }
  return fmt::format(R"(<path d="{0}" stroke="#e8e8e8"/><path d="M0 0v{1}h{1}" fill="none" )"
                     "stroke=\"#aaa\"/>\n{2}",
                     grid, plot_size, labels);
}

std::string draw_vertical_title(const std::string& title, const Ruler& y) {
  double widest = 0;
  for (int i = 0; i <= y.steps(); ++i) widest = std::max(widest, text_width(y.label(i), tick_font));
  std::string text = title;
  for (std::size_t cells = 60; text_width(text, label_font) > plot_size; --cells) {
    text = shorten(title, cells);
  }
  return fmt::format("<g transform=\"rotate(-90)\">{}</g>\n",
                     text_at({-plot_size / 2, -widest - 17}, text, label_font, "middle"));
}

std::string draw_series(const Panel& panel, const Ruler& x, const Ruler& y) {
  // A nested image cuts off what leaves it; the rim spares markers and lines on the axes.
  constexpr double rim = 6;
  std::string svg =
      fmt::format(R"(<svg x="{0}" y="{0}" width="{1}" height="{1}" viewBox="{0} {0} {1} {1}">)"
                  "\n",
                  -rim, plot_size + 2 * rim);
  for (const Series& series : std::vector(panel.series.rbegin(), panel.series.rend())) {
    std::vector<Point> pixels;
    pixels.reserve(series.points.size());
    for (const Point& p : series.points) {
      pixels.push_back({plot_size * std::clamp(x.share(p.x), -9.0, 9.0),
                        plot_size * (1 - std::clamp(y.share(p.y), -9.0, 9.0))});
    }
    svg += draw(series, pixels);
  }
  return svg + "</svg>\n";
}

/// In two columns if every label is short enough. Returns the bottom.
double draw_legend(std::string& svg, const Panel& panel, double top) {
  constexpr double key_width = 28;
  const auto is_short = [](const Series& series) {
    return key_width + text_width(printable(series.label), label_font) <= plot_size / 2 - 4;
  };
  Point at{0, top};
  double bottom = top;
  for (const Series& series : panel.series) {
    if (series.label.empty()) continue;
    if (at.x == 0 || !is_short(series)) at = {0, bottom};
    const double middle = at.y + label_font.size * 0.65;
    svg += series.stroke == Stroke::marker
               ? draw(series, std::array{Point{at.x + 11, middle}})
               : draw(series, std::array{Point{at.x, middle}, Point{at.x + 22, middle}});
    bottom = 2 + paragraph(svg, {at.x + key_width, at.y}, plot_size - key_width + 16, series.label,
                           label_font);
    at.x = at.x == 0 && is_short(series) ? plot_size / 2 : 0;
  }
  return bottom;
}

/// Returns the bottom.
double draw_panel(std::string& svg, const Panel& panel) {
  const Ruler x(panel.x);
  const Ruler y(panel.y);
  svg += draw_axes(x, y) + draw_vertical_title(panel.y.title, y) + draw_series(panel, x, y);
  const double bottom = paragraph(svg, {plot_size / 2, plot_size + 25}, plot_size, panel.x.title,
                                  label_font, "middle");
  return draw_legend(svg, panel, bottom + 10);
}

}  // namespace

std::string chart_svg(const std::string& heading, std::span<const Panel> panels) {
  const double width = margin + panel_width * static_cast<double>(panels.size());
  const auto left_of = [&](const Panel& panel) {
    return margin + left_gutter + panel_width * static_cast<double>(&panel - panels.data());
  };
  std::string body;
  const double top =
      12 + paragraph(body, {margin, margin}, width - 2 * margin, heading, heading_font);
  double plots_top = top;
  for (const Panel& panel : panels) {
    double bottom = paragraph(body, {left_of(panel), top}, plot_size + 16, panel.title, title_font);
    bottom = paragraph(body, {left_of(panel), bottom}, plot_size + 16, panel.subtitle, quiet_font);
    plots_top = std::max(plots_top, bottom + 10);
  }
  double height = 0;
  for (const Panel& panel : panels) {
    body += fmt::format("<g transform=\"translate({} {})\">\n", left_of(panel), plots_top);
    height = std::max(height, plots_top + draw_panel(body, panel) + margin - 6);
    body += "</g>\n";
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" font-family="Helvetica, Arial, 'Noto Sans KR', 'Malgun Gothic', sans-serif">)"
      "\n<title>{2}</title>\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{3}</svg>\n",
      width, height, xml_text(heading), body);
}

}  // namespace oddsmith
