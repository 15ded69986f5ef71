// Small SVG plots for the docs. Each throws std::runtime_error if it cannot write its file.
#pragma once

#include <string>
#include <vector>

namespace support {

struct Axis {
  std::string label;
  bool logarithmic = false;
};

struct Series {
  std::string name;
  std::vector<double> x, y;
};

struct Bar {
  std::string name;
  double value = 0;
};

// Points that an axis cannot show (not finite, or not positive on a logarithmic one) are left out.
void write_line_plot(const std::string& path, const std::string& title, const Axis& x,
                     const Axis& y, const std::vector<Series>& lines);

// Horizontal bars, each labelled with its value and `suffix`. On a logarithmic axis they start
// at 1.
void write_bar_plot(const std::string& path, const std::string& title, const Axis& axis,
                    const std::vector<Bar>& bars, const std::string& suffix = "");

// `text`, safe inside an XML element or attribute.
std::string escape_xml(const std::string& text);

}  // namespace support
