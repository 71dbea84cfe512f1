#include "apps/common/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"

namespace cascade {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::string name = (fs::temp_directory_path() / "cascade-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot create {}: {}", name, std::strerror(errno));
  path_ = fs::absolute(name);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

ChildProcess::ChildProcess(std::vector<std::string> command, const fs::path& workingFolder) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (captured_ / "output").c_str(),
                                   O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (captured_ / "errors").c_str(),
                                   O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_addchdir_np(&actions, workingFolder.c_str());
  const int failure = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw Error("cannot run {} in {}: {}", command[0], workingFolder.string(), std::strerror(failure));
}

std::string ChildProcess::outputSoFar() const { return readFile(captured_ / "output"); }

ProcessResult ChildProcess::wait() {
  int status = 0;
  rusage usage{};
  if (wait4(id_, &status, 0, &usage) != id_) throw Error("lost a child process: {}", std::strerror(errno));
  const Seconds wallTime = watch_.elapsed();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), outputSoFar(),
          readFile(captured_ / "errors"), wallTime, static_cast<size_t>(usage.ru_maxrss) * 1024};
}

}  // namespace cascade
