#include "verify/run/apart.h"

#include "core/error.h"
#include "core/system.h"

#include <llvm/Support/Threading.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <map>
#include <memory>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace egc::run {

namespace {

constexpr unsigned max_workers = 1024;
constexpr char returned = '+', threw = '-';

/// What all the processes share.
struct Queue {
  std::atomic<std::size_t> next, done;
  std::array<std::atomic<std::size_t>, max_workers> in_hand;

  static void* operator new(std::size_t bytes) {
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    return memory;
  }
  static void operator delete(void* memory) { munmap(memory, sizeof(Queue)); }
};

void allow_more_seconds(unsigned seconds) {
  rlimit limit{};
  getrlimit(RLIMIT_CPU, &limit);
  limit.rlim_cur = std::min<rlim_t>((std::clock() + CLOCKS_PER_SEC / 2) / CLOCKS_PER_SEC + seconds, limit.rlim_max);
  setrlimit(RLIMIT_CPU, &limit);
}

class Pool {
public:
  Pool(std::size_t count, const ApartOptions& options, llvm::function_ref<std::string(std::size_t)> work)
      : count_(count), options_(options), work_(work) {}

  std::vector<Attempt> run() {
    const unsigned jobs = llvm::hardware_concurrency(options_.jobs).compute_thread_count();
    for (unsigned worker = 0; worker < std::min<std::size_t>({jobs, count_, max_workers}); ++worker) start(worker);
    while (!workers_.empty()) await_one();
    std::vector<Attempt> attempts;
    for (std::size_t piece = 0; piece < count_; ++piece) {
      const std::string text = read_file(folder_.path(std::to_string(piece)));
      attempts.push_back({text.substr(1), text[0] == returned});
    }
    return attempts;
  }

private:
  void start(unsigned worker) {
    queue_->in_hand[worker] = count_;
    const pid_t child = fork();
    if (child < 0) throw Error("cannot start a process: {}", std::strerror(errno));
    if (child == 0) serve(worker);
    workers_[child] = worker;
  }

  [[noreturn]] void serve(unsigned worker) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("TMPDIR", folder_.path("").c_str(), 1); // What a crash leaves goes with the folder.
    for (std::size_t piece = 0; (queue_->in_hand[worker] = piece = queue_->next++) < count_;) {
      if (options_.seconds != 0) allow_more_seconds(options_.seconds);
      try {
        finish(piece, returned + work_(piece));
      } catch (const std::exception& error) {
        finish(piece, threw + std::string(error.what()));
      }
    }
    _exit(0);
  }

  void await_one() {
    int status = 0;
    const pid_t child = wait(&status);
    if (child < 0 && errno != EINTR) throw Error("cannot wait for a process: {}", std::strerror(errno));
    const auto ended = workers_.extract(child);
    if (!ended || queue_->in_hand[ended.mapped()] >= count_) return;
    finish(queue_->in_hand[ended.mapped()],
           fmt::format("{}{}: the process ended", threw, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit"));
    if (queue_->next < count_) start(ended.mapped());
  }

  void finish(std::size_t piece, const std::string& text) {
    folder_.write(std::to_string(piece), text);
    if (options_.progress) options_.progress(++queue_->done);
  }

  const std::size_t count_;
  const ApartOptions& options_;
  const llvm::function_ref<std::string(std::size_t)> work_;
  const TempDirectory folder_;
  const std::unique_ptr<Queue> queue_ = std::make_unique<Queue>();
  std::map<pid_t, unsigned> workers_;
};

} // namespace

std::vector<Attempt> each_apart(std::size_t count, const ApartOptions& options,
                                llvm::function_ref<std::string(std::size_t)> work) {
  return Pool(count, options, work).run();
}

std::string apart(unsigned seconds, llvm::function_ref<std::string()> work) {
  return each_apart(1, {.seconds = seconds}, [&](std::size_t) { return work(); })[0].report;
}

} // namespace egc::run
