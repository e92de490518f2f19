#include "qloom/io/csv_writer.hpp"

#include "qloom/sdk/text.hpp"

#include <algorithm>
#include <cmath>

namespace qloom::io {

bool looks_like_formula(std::string_view cell) {
  // Text that is itself a guarded formula needs another guard, to read back the same.
  const std::size_t start = cell.find_first_not_of('\'');
  if (start == std::string_view::npos ||
      std::string_view("=+-@\t\r").find(cell[start]) == std::string_view::npos) {
    return false;
  }
  return cell.find('/') != std::string_view::npos || !parse_number(cell);
}

CsvWriter::CsvWriter(const std::optional<std::string>& path,
                     const std::vector<std::string>& columns)
    : file_(path), columns_(columns.size()) {
  for (const std::string& column : columns) {
    text(column);
  }
}

void CsvWriter::text(std::string_view cell) {
  bool quoted = cell.starts_with(' ') || cell.ends_with(' ') || cell.starts_with('#');
  constexpr std::uint64_t special = (1ULL << ',') | (1ULL << ';') | (1ULL << '"') | (1ULL << '\t') |
                                    (1ULL << '\r') | (1ULL << '\n');
  for (const unsigned char letter : cell) {
    quoted |= ((special >> std::min<unsigned>(letter, 63)) & 1U) != 0;
  }
  if (quoted) {
    pending_ += '"';
  }
  if (looks_like_formula(cell)) {
    pending_ += '\'';
  }
  if (quoted) {
    for (const char letter : cell) {
      pending_.append(letter == '"' ? 2 : 1, letter);
    }
    pending_ += '"';
  } else {
    pending_ += cell;
  }
  end_cell();
}

void CsvWriter::number(double cell) {
  if (!std::isnan(cell)) {
    append_number(cell, pending_);
  }
  end_cell();
}

void CsvWriter::commit() {
  flush();
  if (file_) {
    file_->commit();
  }
}

void CsvWriter::end_cell() {
  constexpr std::size_t block_size = 1U << 16U;
  if (++filled_ < columns_) {
    pending_ += ',';
    return;
  }
  filled_ = 0;
  pending_ += '\n';
  if (pending_.size() >= block_size) {
    flush();
  }
}

void CsvWriter::flush() {
  if (file_) {
    file_->write(pending_);
  } else {
    std::fwrite(pending_.data(), 1, pending_.size(), stdout);
  }
  pending_.clear();
}

} // namespace qloom::io
