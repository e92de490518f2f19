#include "names.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace qloom::programs::jani {

Symbol& Names::declare(const Json& name, Symbol symbol) {
  if (symbols.contains(name.as_text()) ||
      (outer != nullptr && outer->symbols.contains(name.as_text()))) {
    name.fail(fmt::format("'{}' is declared twice. Rename one of them.", name.as_text()));
  }
  return symbols[name.as_text()] = std::move(symbol);
}

void Names::declare_functions(const Json& owner) {
  for (const Json* function : owner.list("functions")) {
    const Json& name = function->at("name");
    if (!functions.emplace(name.as_text(), function).second) {
      name.fail(
          fmt::format("the function '{}' is declared twice. Rename one of them.", name.as_text()));
    }
  }
}

const Symbol& Names::resolve(const Json& name) const {
  for (const Names* names = this; names != nullptr; names = names->outer) {
    if (const auto found = names->symbols.find(name.as_text()); found != names->symbols.end()) {
      return found->second;
    }
  }
  std::vector<std::string> known;
  for (const Names* names = this; names != nullptr; names = names->outer) {
    std::ranges::move(keys_of(names->symbols), std::back_inserter(known));
  }
  name.fail(fmt::format("unknown name '{}'. {}", name.as_text(), suggest(name.as_text(), known)));
}

} // namespace qloom::programs::jani
