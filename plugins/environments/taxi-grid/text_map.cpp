#include "layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

namespace qloom::taxi {
namespace {

constexpr std::string_view cell_marks = ".SGU#";
constexpr std::string_view other_marks = "|-+: \t\r";

/// A line of cells, and the line of walls under it.
struct Row {
  std::string text;
  std::vector<std::size_t> positions; ///< Of its cells.
  std::string underline;
};

std::vector<std::string> lines_of(const Value& map) {
  std::vector<std::string> lines;
  for (const Value& part : map.as_list()) {
    std::istringstream text(part.as_text());
    for (std::string line; std::getline(text, line);) {
      lines.push_back(line);
    }
  }
  return lines;
}

Row read_row(std::string line, std::size_t number, const Value& map) {
  Row row{.text = std::move(line)};
  for (std::size_t i = 0; i < row.text.size(); ++i) {
    char& mark = row.text[i];
    mark = static_cast<char>(std::toupper(static_cast<unsigned char>(mark)));
    if (cell_marks.find(mark) != std::string_view::npos) {
      row.positions.push_back(i);
    } else if (other_marks.find(mark) == std::string_view::npos) {
      map.fail(fmt::format("line {} of the map has an unknown mark at position {}. Use . for a "
                           "free cell, S, G, U or #, and | or - for a wall.",
                           number, i + 1));
    }
  }
  if (!row.positions.empty() && row.text.find('-') != std::string::npos) {
    map.fail(fmt::format("line {} of the map has both cells and '-'. Put walls between rows on "
                         "lines of their own, and write the map after `map: |`.",
                         number));
  }
  return row;
}

std::vector<Row> read_rows(const Value& map) {
  std::vector<Row> rows;
  std::size_t number = 0;
  for (std::string& line : lines_of(map)) {
    Row row = read_row(std::move(line), ++number, map);
    if (row.positions.empty()) {
      if (!rows.empty() && row.text.find('-') != std::string::npos) {
        rows.back().underline = row.text;
      }
      continue;
    }
    if (!rows.empty() && row.positions.size() != rows[0].positions.size()) {
      map.fail(fmt::format("line {} of the map has {} cells, but the first row has {}.", number,
                           row.positions.size(), rows[0].positions.size()));
    }
    if (rows.size() == longest_side || row.positions.size() > longest_side) {
      map.fail(fmt::format("the map is past the limit of {} rows or columns.", longest_side));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

} // namespace

Layout read_text_map(const Value& map) {
  const std::vector<Row> rows = read_rows(map);
  Layout layout(rows.size(), rows.empty() ? 0 : rows[0].positions.size());
  Cell cell = 0;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < layout.columns; ++column, ++cell) {
      const std::size_t at = row.positions[column];
      layout.solid[cell] = row.text[at] == '#';
      layout.goal[cell] = row.text[at] == 'G';
      layout.unexplored[cell] = row.text[at] == 'U';
      layout.start[cell] = row.text[at] == 'S' ? 1 : 0;
      layout.wall_below[cell] = at < row.underline.size() && row.underline[at] == '-';
      if (column + 1 < layout.columns) {
        const std::string gap = row.text.substr(at, row.positions[column + 1] - at);
        layout.wall_to_right[cell] = gap.find('|') != std::string::npos;
      }
    }
  }
  if (std::ranges::count(layout.solid, 0) < 2) {
    map.fail("the map needs at least two cells that are not solid.");
  }
  return layout;
}

} // namespace qloom::taxi
