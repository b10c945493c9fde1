#include "tests/frontend/repl/terminal.h"

#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cctype>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <utility>

#include "tests/support/process.h"

namespace mtvm::testing {
namespace {

constexpr int silence_milliseconds = 20'000;

// The text, and for each of its bytes how much of `raw` it ends.
std::pair<std::string, std::vector<std::size_t>> without_controls(std::string_view raw) {
  std::string text;
  std::vector<std::size_t> ends;
  for (std::size_t index = 0; index < raw.size(); ++index) {
    if (raw[index] == '\033') {
      while (index < raw.size() && std::isalpha(static_cast<unsigned char>(raw[index])) == 0)
        ++index;
    } else if (raw[index] != '\r' && raw[index] != '\a') {
      text += raw[index];
      ends.push_back(index + 1);
    }
  }
  return {text, ends};
}

}  // namespace

Terminal::Terminal(const TemporaryDirectory& home, const std::vector<std::string>& options,
                   const std::string& type, std::string_view greeting) {
  std::vector<std::string> words{
      "env",         "-i",           "--default-signal",  "-C",
      home.path(),   "TERM=" + type, "INPUTRC=/dev/null", "HOME=" + home.path(),
      mtvm_program()};
  words.insert(words.end(), options.begin(), options.end());
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const winsize size{.ws_row = 50, .ws_col = 250, .ws_xpixel = 0, .ws_ypixel = 0};
  id_ = forkpty(&master_, nullptr, nullptr, &size);
  if (id_ < 0) throw std::runtime_error("cannot make a pseudo-terminal");
  if (id_ == 0) {
    execvp(arguments[0], arguments.data());
    _exit(127);
  }
  await(greeting);
}

Terminal::~Terminal() {
  if (id_ > 0) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  close(master_);
}

void Terminal::type(std::string_view keys) const {
  if (std::cmp_not_equal(write(master_, keys.data(), keys.size()), keys.size())) {
    throw std::runtime_error("cannot type at the terminal");
  }
}

bool Terminal::receive() {
  pollfd request{master_, POLLIN, 0};
  if (poll(&request, 1, silence_milliseconds) <= 0) {
    throw std::runtime_error("the terminal fell silent after: " + unread_);
  }
  std::array<char, 4096> buffer;
  const ssize_t size = read(master_, buffer.data(), buffer.size());
  if (size > 0) unread_.append(buffer.data(), size);
  return size > 0;
}

std::string Terminal::await(std::string_view wanted) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  do {
    const auto [text, ends] = without_controls(unread_);
    if (const std::size_t found = text.find(wanted); found != std::string::npos) {
      unread_.erase(0, ends[found + wanted.size() - 1]);
      return text.substr(0, found);
    }
  } while (std::chrono::steady_clock::now() < deadline && receive());
  throw std::runtime_error("mtvm did not print " + std::string(wanted) + ": " + unread_);
}

std::string Terminal::enter(std::string_view line) {
  type(std::string(line) + '\r');
  const std::string text = await("\n> ") + '\n';
  return text.substr(text.find('\n') + 1);
}

void Terminal::send_signal(int signal) const { kill(id_, signal); }

std::string Terminal::children() const {
  const std::string id = std::to_string(id_);
  return read_file("/proc/" + id + "/task/" + id + "/children");
}

int Terminal::exit_status() {
  while (receive()) {
  }
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace mtvm::testing
