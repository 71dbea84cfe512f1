#include "apps/train_cascade/json_log.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <cstring>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"

namespace cascade {

using Json = nlohmann::ordered_json;

class JsonLog::Lines final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit Lines(const std::filesystem::path& path) : path_(path), file_(std::fopen(path.c_str(), "ae")) {
    if (!file_) throw failure();
    // Each line is then one write, which a kill cannot cut.
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);
  }

  bool write(Json event) {
    event["time"] = Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
    const std::string line = event.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
    return std::fwrite(line.data(), line.size(), 1, file_.get()) == 1;
  }

  void require(Json event) {
    // A closed pipe is a request to stop, and no failure.
    if (!write(std::move(event)) && errno != EPIPE) throw failure();
  }

 private:
  Error failure() const { return Error("cannot write {}: {}", path_.string(), std::strerror(errno)); }

  void sink_it_(const spdlog::details::log_msg& message) override {
    write({{"event", fmt::to_string(spdlog::level::to_string_view(message.level))},
           {"text", fmt::to_string(message.payload)}});
  }
  void flush_() override {}

  std::filesystem::path path_;
  File file_;
};

void JsonLog::open(const std::filesystem::path& path) {
  lines_ = std::make_shared<Lines>(path);
  spdlog::default_logger()->sinks().push_back(lines_);
}

void JsonLog::add(const Event& event) {
  if (!lines_) return;
  if (Json line = asJson_(event); !line.is_null()) lines_->require(std::move(line));
}

void JsonLog::add(const Timings& timings) {
  if (!lines_) return;
  lines_->require({{"event", "timings"},
                   {"decoding", timings.decoding.count()},
                   {"mining", timings.mining.count()},
                   {"evaluation", timings.evaluation.count()},
                   {"search", timings.search.count()},
                   {"saving", timings.saving.count()},
                   {"refining", timings.refining.count()}});
}

void JsonLog::addExit(int code) {
  if (lines_) lines_->write({{"event", "exit"}, {"code", code}});
}

}  // namespace cascade
