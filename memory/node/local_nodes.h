#pragma once

#include <sys/types.h>

#include <list>
#include <string>

#include "memory/options.h"
#include "memory/system/file_descriptor.h"

namespace mtvm::memory {

// The nodes of a `--distributed` run: one `mtvm serve` for each space. They listen on abstract Unix
// sockets, which leave no file and which they open to this user alone. They end with this object,
// or with the thread that made it, however that dies.
class LocalNodes {
 public:
  // Gives a node to each space that has the default store, or as many as there are replicas.
  // Throws StoreError and OptionError.
  explicit LocalNodes(MemoryOptions& options);

 private:
  class Child {
   public:
    Child(const std::string& address, const std::string& secret_file);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    void await_listening() const;

   private:
    pid_t id_;
    FileDescriptor output_;
  };

  std::list<Child> children_;
};

}  // namespace mtvm::memory
