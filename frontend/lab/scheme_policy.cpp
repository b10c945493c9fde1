#include "frontend/lab/scheme_policy.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "frontend/diagnostics/outcome.h"
#include "frontend/lab/messages.h"
#include "frontend/session/session.h"
#include "frontend/source/text_file.h"
#include "memory/system/usable_memory.h"
#include "memory/trace/formats/text/words.h"
#include "policies/containers/frame_list.h"
#include "policies/containers/frame_table.h"
#include "vm/io/console.h"
#include "vm/numbers/notation.h"
#include "vm/printer/printer.h"

namespace mtvm::frontend::lab {

namespace {

using policies::FrameId;
using policies::PageId;

// Each instance of a policy has a virtual machine of its own, and a replay may have many. So where
// memory or address space is short, each takes only a small share.
SessionOptions policy_session_options() {
  SessionOptions options{.stack_divisor = 128};
  vm::MachineOptions& machine = options.machine;
  const std::uint64_t largest = memory::address_space_limit() / 8;
  machine.memory.budget =
      std::min({machine.memory.budget, memory::container_memory() / 16, largest / 32});
  machine.collector.max_heap = std::min(machine.collector.max_heap, largest);
  machine.max_stack = std::min(machine.max_stack, largest);
  return options;
}

class SchemePolicy final : public policies::Policy {
 public:
  SchemePolicy(std::string path, const std::string& text, std::size_t capacity)
      : Policy(capacity), path_(std::move(path)), session_(policy_session_options()) {
    // What a policy prints must not mix with the program's output or a table.
    divert_output(session_.machine());
    guarded([&] {
      session_.evaluate(session_.sources().add(path_, text));
      admit_ = find_procedure("admit");
      evict_ = find_procedure("evict");
      hit_ = find_procedure("hit");
      resize_ = find_procedure("resize");
    });
    if (!admit_ || !evict_) {
      fail("a policy must define the procedures (admit page) and (evict incoming)");
    }
  }

  [[nodiscard]] policies::Hearing hearing() const override {
    return hit_ ? policies::Hearing::all : policies::Hearing::none;
  }

  void hit(FrameId frame) override {
    if (hit_) call(hit_, pages_[frame]);
  }

  void admit(PageId page, FrameId frame) override {
    frames_[page] = frame;
    pages_.set(frame, page);
    order_.push_back(frame);
    call(admit_, page);
  }

  FrameId evict(std::optional<PageId> incoming) override { return release(call(evict_, incoming)); }

  // Lists the frames in order of admission, since the script's order of eviction is not known here.
  [[nodiscard]] std::vector<FrameId> resident() const override { return frames_of(order_); }

 private:
  using Procedure = std::optional<vm::Cell>;

  [[noreturn]] void fail(std::string_view cause) const {
    const std::string place = path_ + ':';
    throw PolicyError(fmt::format("policy {}{}", cause.starts_with(place) ? "" : place + ' ',
                                  cause.substr(0, cause.find_last_not_of('\n') + 1)));
  }

  // Turns the errors of the policy's machine into PolicyError. Otherwise they would unwind into the
  // machine that is being paged, which would take them for its own program's errors.
  template <class Work>
  void guarded(const Work& work) {
    try {
      work();
      vm::flush_all_ports(session_.machine());
    } catch (const SourceError& error) {
      fail(report(session_, error));
    } catch (const vm::Uncaught& uncaught) {
      fail(report(session_, uncaught));
    } catch (const vm::Error& error) {
      fail(error.what());
    } catch (const vm::Exit&) {
      fail("a policy must not call exit");
    }
  }

  Procedure find_procedure(std::string_view name) {
    const vm::Value value = session_.evaluate(
        fmt::format("(guard (unbound (#t #f)) (and (procedure? {0}) {0}))", name));
    return value.is_true() ? Procedure(session_.machine().symbols().add_cell(value)) : std::nullopt;
  }

  vm::Value integer_of(std::uint64_t number) {
    if (number <= vm::Value::max_fixnum) {
      return vm::Value::fixnum(static_cast<std::int64_t>(number));
    }
    return vm::parse_number(session_.machine().heap(), std::to_string(number))
        .value_or(vm::Value::boolean(false));
  }

  vm::Value call(Procedure procedure, std::optional<PageId> page) {
    vm::Value result;
    const auto apply = [&](Procedure callee, vm::Value argument) {
      if (callee) {
        result = session_.call(session_.machine().symbols().load(*callee), {&argument, 1});
      }
    };
    guarded([&] {
      if (std::exchange(announced_capacity_, capacity()) != capacity()) {
        apply(resize_, integer_of(capacity()));
      }
      apply(procedure, page ? integer_of(number(*page)) : vm::Value::boolean(false));
    });
    return result;
  }

  FrameId release(vm::Value choice) {
    const auto written = [&] { return vm::print_to_string(session_.machine(), choice); };
    const std::optional<std::uint64_t> page = choice.is_fixnum() && choice.as_fixnum() >= 0
                                                  ? choice.as_fixnum()
                                                  : memory::trace::parse_unsigned(written(), false);
    const auto found = page ? frames_.find(PageId{*page}) : frames_.end();
    if (found == frames_.end()) {
      fail(fmt::format("evict returned {}, which is not a resident page", written()));
    }
    const FrameId frame = found->second;
    frames_.erase(found);
    order_.erase(frame);
    return frame;
  }

  std::string path_;
  Session session_;
  Procedure admit_;
  Procedure evict_;
  Procedure hit_;
  Procedure resize_;
  std::size_t announced_capacity_ = 0;
  std::unordered_map<PageId, FrameId> frames_;
  policies::FrameTable<PageId> pages_;
  policies::FrameList order_;
};

}  // namespace

std::shared_ptr<const policies::PolicyKind> load_policy_file(const std::string& path) {
  // The file is read once for all instances, because it may be a pipe, or be edited during a long
  // replay.
  std::string text;
  try {
    text = read_text_file(path);
  } catch (const SourceError& error) {
    throw std::invalid_argument(error.what());
  }
  std::string name = path.substr(path.rfind('/') + 1);
  if (is_policy_file(name)) name.resize(name.rfind('.'));
  return std::make_shared<policies::PolicyKind>(
      policies::PolicyKind{name, "Defined in " + path, [path, text](std::size_t capacity) {
                             return std::make_unique<SchemePolicy>(path, text, capacity);
                           }});
}

}  // namespace mtvm::frontend::lab
