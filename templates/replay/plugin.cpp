#include <qloom/sdk/plugin.hpp>
#include <qloom/sdk/replay.hpp>

using namespace qloom;

/// Uniform replay whose every batch also holds the newest transition.
class MyPlugin final : public Replay {
public:
  struct Parameters {
    std::size_t capacity = 10'000;

    void declare(Declaration& parameter) {
      parameter("capacity", capacity, "Transitions kept").within(1, most_slots);
    }
  };

  MyPlugin(const Parameters& parameters, Context& context)
      : capacity_(parameters.capacity), random_(context.random()) {}

  [[nodiscard]] std::size_t capacity() const override { return capacity_; }

  Slot admit(const Transition& /*transition*/) override {
    return static_cast<Slot>(admitted_++ % capacity_);
  }

  void sample(std::span<Slot> slots, std::span<float> weights) override {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      slots[i] = static_cast<Slot>(random_.below(std::min(admitted_, capacity_)));
      weights[i] = 1;
    }
    slots.front() = static_cast<Slot>((admitted_ - 1) % capacity_);
  }

  // List all that changes while training, so that a checkpoint resumes exactly.
  void serialize(Archive& archive) override {
    if (archive.scope() == Archive::Scope::everything) {
      archive(admitted_);
    }
  }

private:
  std::size_t capacity_;
  Random& random_;
  std::size_t admitted_ = 0;
};

QLOOM_PLUGIN(MyPlugin, "my-plugin", "Uniform replay that always includes the newest transition")
