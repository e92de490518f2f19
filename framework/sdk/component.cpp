#include "qloom/sdk/component.hpp"

#include "qloom/sdk/environment.hpp"

namespace qloom {

const Spaces& Context::spaces() const { return environment().spaces(); }

void Context::reject(std::string_view parameter, const std::string& message) const {
  throw InputError(location(parameter), path() + "." + std::string(parameter) + ": " + message);
}

} // namespace qloom
