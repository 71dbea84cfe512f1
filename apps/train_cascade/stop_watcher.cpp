#include "apps/train_cascade/stop_watcher.hpp"

#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <span>

#include "apps/common/program.hpp"

namespace cascade {
namespace {

/// Counts signals. A handler can reach only a global.
int signalled = -1;

/// A terminal that is closed does not count, since a job may be meant to outlive it.
int ifPipe(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
             ? descriptor
             : -1;
}

/// Returns whether any is ready.
bool waitFor(std::span<pollfd> watched, int milliseconds) {
  int ready = 0;
  do {
    ready = poll(watched.data(), watched.size(), milliseconds);
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

}  // namespace

StopWatcher::StopWatcher(std::function<void()> lastWords)
    : lastWords_(std::move(lastWords)), ended_(eventfd(0, EFD_CLOEXEC)) {
  signalled = eventfd(0, EFD_CLOEXEC);
  const auto note = [](int) { eventfd_write(signalled, 1); };
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, note);
  // Unless nohup has asked that the run outlive its terminal.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, note);
  thread_ = std::thread([this] { watch(); });
}

StopWatcher::~StopWatcher() {
  eventfd_write(ended_, 1);
  thread_.join();
  const itimerval never{};
  setitimer(ITIMER_REAL, &never, nullptr);
  close(ended_);
}

void StopWatcher::watch() {
  std::array<pollfd, 4> watched{{{ended_, POLLIN, 0},
                                 {signalled, POLLIN, 0},
                                 {ifPipe(STDOUT_FILENO), 0, 0},
                                 {ifPipe(STDERR_FILENO), 0, 0}}};
  if (!waitFor(watched, -1) || watched[0].revents != 0) return;
  // Even logging can hang, on a pipe that is full.
  std::signal(SIGALRM, [](int) { _exit(interruptedExitCode); });
  const itimerval atTheLatest{{}, {1, 400'000}};
  setitimer(ITIMER_REAL, &atTheLatest, nullptr);
  spdlog::warn("stopping, since {}. Finished stages are kept, and the same command resumes",
               watched[1].revents != 0 ? "a signal asks for it" : "the output pipe was closed");
  stop_.request_stop();
  if (waitFor(std::span(watched).first(1), 1000)) return;
  lastWords_();
  _exit(interruptedExitCode);
}

}  // namespace cascade
