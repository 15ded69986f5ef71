#include "support/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace support {
namespace {

// Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                              "#e69f00", "#56b4e9", "#000000"};
constexpr double kWidth = 860, kTop = 50;
constexpr size_t kMostDots = 30;

std::string number(double value) {
  std::ostringstream text;
  text.precision(std::abs(value) < 999 ? 3 : 9);
  text << (std::abs(value) < 999 ? value : std::round(value));
  return text.str();
}

// Maps values to pixels, between round ticks that enclose them.
class Scale {
 public:
  Scale(const Axis& axis, const std::vector<double>& values, double start, double end)
      : logarithmic_(axis.logarithmic), start_(start), end_(end) {
    double low = logarithmic_ ? INFINITY : 0, high = -low;
    for (const double value : values) {
      if (!shows(value)) continue;
      low = std::min(low, level(value));
      high = std::max(high, level(value));
    }
    if (low > high) low = high = 0;
    if (!logarithmic_ && high > low) {
      step_ = std::pow(10, std::floor(std::log10((high - low) / 2)));
      const double count = (high - low) / step_;
      step_ *= count > 16 ? 5 : count > 8 ? 2 : 1;
    }
    first_ = std::lround(std::floor(low / step_));
    last_ = std::max(first_ + 1, std::lround(std::ceil(high / step_)));
  }

  bool shows(double value) const { return std::isfinite(level(value)); }
  double pixel(double value) const {
    return start_ + (end_ - start_) * (level(value) / step_ - first_) / (last_ - first_);
  }
  std::vector<double> ticks() const {
    std::vector<double> values;
    for (long i = first_; i <= last_; ++i) {
      values.push_back(logarithmic_ ? std::pow(10, i) : step_ * i);
    }
    return values;
  }

 private:
  double level(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_;
  double start_, end_, step_ = 1;
  long first_, last_;
};

class Page {
 public:
  Page(const std::string& title, double height) {
    svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << kWidth << "' height='" << height
        << "' font-family='sans-serif' font-size='13'>\n"
        << "<rect width='100%' height='100%' fill='white'/>\n";
    text(kWidth / 2, 26, title, "text-anchor='middle' font-size='16'");
  }

  void text(double x, double y, const std::string& words, const std::string& style = "") {
    svg << "<text x='" << x << "' y='" << y << "' " << style << ">" << escape_xml(words)
        << "</text>\n";
  }
  void line(double x1, double y1, double x2, double y2, const char* colour, double width) {
    svg << "<path d='M" << x1 << ' ' << y1 << 'L' << x2 << ' ' << y2 << "' stroke='" << colour
        << "' stroke-width='" << width << "'/>\n";
  }
  void horizontal_axis(const Axis& axis, const Scale& scale, double bottom) {
    const std::vector<double> ticks = scale.ticks();
    for (const double tick : ticks) {
      line(scale.pixel(tick), kTop, scale.pixel(tick), bottom, "#ddd", 1);
      text(scale.pixel(tick), bottom + 18, number(tick), "text-anchor='middle'");
    }
    text((scale.pixel(ticks.front()) + scale.pixel(ticks.back())) / 2, bottom + 40, axis.label,
         "text-anchor='middle'");
  }
  void save(const std::string& path) const {
    std::ofstream file(path);
    file << svg.str() << "</svg>\n" << std::flush;
    if (!file) throw std::runtime_error("cannot write " + path);
  }

  std::ostringstream svg;
};

}  // namespace

std::string escape_xml(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string("<>&'\"").find(letter) != std::string::npos) {
      escaped += "&#" + std::to_string(letter) + ";";
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return escaped;
}

void write_line_plot(const std::string& path, const std::string& title, const Axis& x,
                     const Axis& y, const std::vector<Series>& lines) {
  constexpr double kLeft = 80, kRight = 530, kBottom = 400;
  std::vector<double> all_x, all_y;
  for (const Series& series : lines) {
    all_x.insert(all_x.end(), series.x.begin(), series.x.end());
    all_y.insert(all_y.end(), series.y.begin(), series.y.end());
  }
  const Scale across(x, all_x, kLeft, kRight), up(y, all_y, kBottom, kTop);
  Page page(title, kBottom + 56);
  page.horizontal_axis(x, across, kBottom);
  for (const double tick : up.ticks()) {
    page.line(kLeft, up.pixel(tick), kRight, up.pixel(tick), "#ddd", 1);
    page.text(kLeft - 8, up.pixel(tick) + 4, number(tick), "text-anchor='end'");
  }
  page.text(-(kTop + kBottom) / 2, 20, y.label, "text-anchor='middle' transform='rotate(-90)'");
  for (size_t i = 0; i < lines.size(); ++i) {
    const Series& series = lines[i];
    const char* colour = kColours[i % kColours.size()];
    std::ostringstream points;
    for (size_t j = 0; j < series.x.size(); ++j) {
      if (!across.shows(series.x[j]) || !up.shows(series.y.at(j))) continue;
      const double column = across.pixel(series.x[j]), row = up.pixel(series.y[j]);
      points << column << ',' << row << ' ';
      if (series.x.size() > kMostDots) continue;
      page.svg << "<circle cx='" << column << "' cy='" << row << "' r='3' fill='" << colour
               << "'/>\n";
    }
    page.svg << "<polyline fill='none' stroke-width='2' stroke='" << colour << "' points='"
             << points.str() << "'/>\n";
    const double legend = kTop + 10 + 22.0 * i;
    page.line(kRight + 16, legend, kRight + 40, legend, colour, 3);
    page.text(kRight + 46, legend + 4, series.name);
  }
  page.save(path);
}

void write_bar_plot(const std::string& path, const std::string& title, const Axis& axis,
                    const std::vector<Bar>& bars, const std::string& suffix) {
  constexpr double kLeft = 330, kRight = 790, kRow = 26;
  const double bottom = kTop + kRow * bars.size();
  std::vector<double> values;
  for (const Bar& bar : bars) values.push_back(bar.value);
  const Scale scale(axis, values, kLeft, kRight);
  const double start = axis.logarithmic ? std::max(kLeft, scale.pixel(1)) : kLeft;
  Page page(title, bottom + 56);
  page.horizontal_axis(axis, scale, bottom);
  for (size_t i = 0; i < bars.size(); ++i) {
    const double row = kTop + kRow * (i + 0.5);
    const double end = scale.shows(bars[i].value) ? scale.pixel(bars[i].value) : kLeft;
    page.text(kLeft - 8, row + 4, bars[i].name, "text-anchor='end'");
    page.line(start, row, end, row, kColours[end < start], kRow - 8);
    page.text(std::max(start, end) + 6, row + 4, number(bars[i].value) + suffix);
  }
  page.save(path);
}

}  // namespace support
