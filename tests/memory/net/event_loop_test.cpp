#include "memory/net/event_loop.h"

#include <catch2/catch.hpp>
#include <optional>
#include <string>

namespace mtvm::memory::net {
namespace {

TEST_CASE("an alarm rings once, for its last setting, unless it is destroyed") {
  const Clock::time_point now = Clock::now();
  EventLoop loop;
  std::string rung;
  Alarm brought_forward(loop, [&] { rung += 'b'; });
  Alarm put_off(loop, [&] { rung += 'p'; });
  std::optional<Alarm> destroyed(std::in_place, loop, [&] { rung += 'd'; });
  Alarm last(loop, [&] { loop.stop(); });

  brought_forward.set(now + std::chrono::hours(1));
  brought_forward.set(now);
  brought_forward.set(now);
  put_off.set(now);
  put_off.set(now + std::chrono::hours(1));
  destroyed->set(now);
  destroyed.reset();
  last.set(now + std::chrono::milliseconds(5));
  loop.run();

  CHECK(rung == "b");
  CHECK(put_off.is_set());
  CHECK_FALSE(brought_forward.is_set());
}

}  // namespace
}  // namespace mtvm::memory::net
