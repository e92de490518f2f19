#include "formula.hpp"

#include <qloom/io/line_reader.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace qloom::boolean {
namespace {

bool is_name_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
}

/// Recursive descent, from the loosest operator to the tightest.
class Parser {
public:
  Parser(std::string_view text, mdp::Names& names, const Location& where)
      : rest_(text), names_(names), where_(where) {}

  Postfix parse() && {
    disjunction();
    if (!rest_.empty()) {
      fail_expecting("& or |");
    }
    return std::move(operations_);
  }

private:
  static constexpr std::size_t deepest = 500;

  void disjunction() {
    if (++depth_ > deepest) {
      fail(fmt::format("brackets are nested past the limit of {}.", deepest));
    }
    std::uint32_t count = 0;
    do {
      conjunction();
      ++count;
    } while (take('|'));
    if (count > 1) {
      threshold(1, count);
    }
    --depth_;
  }

  void conjunction() {
    std::uint32_t count = 0;
    do {
      literal();
      ++count;
    } while (take('&'));
    if (count > 1) {
      threshold(count, count);
    }
  }

  void literal() {
    bool negated = false;
    while (take('!')) {
      negated = !negated;
    }
    if (take('(')) {
      disjunction();
      close_bracket();
    } else {
      term();
    }
    if (negated) {
      operations_.push_back({Operation::Kind::negate});
    }
  }

  void term() {
    const std::string_view word = take_word();
    const std::string lower = io::lower_case(word);
    if (take('[')) {
      fail(fmt::format("'{}[' is a temporal form, and only rules that read the present state are "
                       "supported. Add a node that copies the one to be delayed.",
                       word));
    }
    if (is_name(word) && take('(')) {
      call(lower);
    } else if (is_name(word)) {
      operations_.push_back({Operation::Kind::read, names_.intern(word)});
    } else if (lower == "1" || lower == "true") {
      threshold(0, 0);
    } else if (lower == "0" || lower == "false") {
      threshold(1, 0);
    } else if (word.empty()) {
      fail_expecting("a name, 0, 1, ! or (");
    } else {
      fail(fmt::format("'{}' is neither a name nor 0 or 1. Is a comma missing before it?", word));
    }
  }

  void call(const std::string& function) {
    if (function == "timeis" || function == "timegt" || function == "timelt") {
      fail(fmt::format("'{}' is a temporal form, and only rules that read the present state are "
                       "supported.",
                       function));
    }
    const bool has_bound = function == "sumgt" || function == "sumlt";
    if (!has_bound && function != "all" && function != "any" && function != "maj") {
      fail(fmt::format("unknown function '{}'. Use all, any, maj, sumgt or sumlt.", function));
    }
    std::uint32_t count = 0;
    std::optional<std::uint32_t> bound;
    do {
      disjunction();
      ++count;
    } while (take(',') && !(has_bound && (bound = take_last_number())));
    if (has_bound && !bound) {
      fail(fmt::format("{0} takes a whole number last, as in {0}(a, b, c, 1).", function));
    }
    close_bracket();

    if (function == "sumgt") {
      threshold(std::min(*bound, count) + 1, count);
    } else if (function == "sumlt") {
      threshold(*bound, count);
      operations_.push_back({Operation::Kind::negate});
    } else if (function == "maj") {
      threshold((count / 2) + 1, count);
    } else {
      threshold(function == "all" ? count : 1, count);
    }
  }

  void threshold(std::uint32_t at_least, std::uint32_t operands) {
    operations_.push_back(
        {.kind = Operation::Kind::threshold, .operands = operands, .at_least = at_least});
  }

  /// A whole number, if a closing bracket follows it.
  std::optional<std::uint32_t> take_last_number() {
    const std::string_view before = rest_;
    const std::string_view word = take_word();
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
    if (error == std::errc() && end == word.end() && rest_.starts_with(')')) {
      return number;
    }
    rest_ = before;
    return std::nullopt;
  }

  std::string_view take_word() {
    skip_spaces();
    const std::string_view word(rest_.begin(),
                                std::find_if_not(rest_.begin(), rest_.end(), is_name_letter));
    rest_.remove_prefix(word.size());
    skip_spaces();
    return word;
  }

  bool take(char mark) {
    skip_spaces();
    const bool is_next = rest_.starts_with(mark);
    rest_.remove_prefix(is_next ? 1 : 0);
    return is_next;
  }

  void close_bracket() {
    if (!take(')')) {
      fail_expecting("&, | or )");
    }
  }

  void skip_spaces() { rest_ = io::trimmed(rest_); }

  [[noreturn]] void fail_expecting(std::string_view expected) const {
    fail(rest_.empty() ? fmt::format("expected {}, but the rule ends.", expected)
                       : fmt::format("expected {} before {}.", expected, io::excerpt(rest_)));
  }

  [[noreturn]] void fail(const std::string& message) const { throw InputError(where_, message); }

  std::string_view rest_;
  mdp::Names& names_;
  const Location& where_;
  Postfix operations_;
  std::size_t depth_ = 0;
};

} // namespace

bool is_name(std::string_view text) {
  const std::string lower = io::lower_case(text);
  return std::all_of(text.begin(), text.end(), is_name_letter) &&
         text.find_first_not_of("0123456789.") != std::string_view::npos && lower != "true" &&
         lower != "false";
}

Postfix parse_formula(std::string_view text, mdp::Names& names, const Location& where) {
  return Parser(text, names, where).parse();
}

} // namespace qloom::boolean
