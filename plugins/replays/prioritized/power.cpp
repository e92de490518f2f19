#include "power.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "power.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <hwy/contrib/algo/transform-inl.h>
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace qloom::HWY_NAMESPACE {

void powers(float* numbers, std::size_t count, float power) {
  using namespace hwy::HWY_NAMESPACE;
  // Two short loops keep more vectors in flight than one long one.
  Transform(ScalableTag<float>(), numbers, count,
            [&](auto tag, auto some) HWY_ATTR { return Mul(Log(tag, some), Set(tag, power)); });
  Transform(ScalableTag<float>(), numbers, count,
            [](auto tag, auto some) HWY_ATTR { return Exp(tag, some); });
}

} // namespace qloom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qloom {

HWY_EXPORT(powers);

void take_power(std::span<float> numbers, double power) {
  HWY_DYNAMIC_DISPATCH(powers)(numbers.data(), numbers.size(), static_cast<float>(power));
}

} // namespace qloom
#endif
