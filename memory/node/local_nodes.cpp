#include "memory/node/local_nodes.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <vector>

#include "memory/net/secret.h"
#include "memory/net/socket.h"
#include "memory/net/tls.h"
#include "memory/store/store.h"

namespace mtvm::memory {

LocalNodes::Child::Child(const std::string& address, const std::string& secret_file) {
  std::vector<const char*> arguments{"mtvm", "serve", "--listen", address.c_str(), "--log", "off"};
  if (!secret_file.empty()) {
    arguments.insert(arguments.end(), {"--secret-file", secret_file.c_str()});
  }
  arguments.push_back(nullptr);
  std::array<int, 2> ends{};
  net::checked(pipe2(ends.data(), O_CLOEXEC));
  output_ = FileDescriptor(ends[0]);
  const FileDescriptor child_output(ends[1]);
  // By its descriptor, the program is found even if its file has been replaced since.
  const FileDescriptor program(net::checked(open("/proc/self/exe", O_PATH | O_CLOEXEC)));

  const pid_t parent = getpid();
  id_ = net::checked(fork());
  if (id_ == 0) {
    setpgid(0, 0);  // Ctrl-C at the REPL is not meant for the nodes.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent && dup2(child_output.get(), STDOUT_FILENO) >= 0) {
      fexecve(program.get(), const_cast<char* const*>(arguments.data()), environ);
    }
    _exit(1);
  }
}

LocalNodes::Child::~Child() {
  kill(id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void LocalNodes::Child::await_listening() const {
  const pollfd readable{output_.get(), POLLIN, 0};
  char first = 0;
  if (!net::await({&readable, 1}, net::Deadline::after(std::chrono::seconds(30))) ||
      read(output_.get(), &first, 1) != 1) {
    throw net::NetworkError("it never began to listen");
  }
}

LocalNodes::LocalNodes(MemoryOptions& options) {
  if (options.remote.replicas > space_count) {
    throw OptionError(fmt::format("--distributed starts {} nodes, too few for --replicas {}",
                                  space_count, options.remote.replicas));
  }
  // A bad secret is reported once here, and not by every node.
  net::TlsContext::from_secret_file(options.remote.secret_file);

  const auto names_no_store = [](const SpaceOptions& space) {
    return space.store == SpaceOptions().store;
  };
  const std::size_t count = std::max<std::size_t>(
      std::ranges::count_if(options.spaces, names_no_store), options.remote.replicas);
  std::vector<std::string> addresses;
  try {
    while (addresses.size() < count) {
      addresses.push_back("unix:@mtvm-" + net::random_name().substr(0, 16));
      children_.emplace_back(addresses.back(), options.remote.secret_file);
    }
    for (const Child& child : children_) {
      child.await_listening();
    }
  } catch (const net::NetworkError& error) {
    throw StoreError("cannot start a node for --distributed", error.what());
  }

  std::size_t first = 0;
  for (SpaceOptions& space : options.spaces) {
    if (names_no_store(space)) {
      space.store = addresses[first];
      for (std::size_t copy = 1; copy < options.remote.replicas; ++copy) {
        space.store += "," + addresses[(first + copy) % count];
      }
      ++first;
    }
  }
}

}  // namespace mtvm::memory
