#include "apps/train_cascade/command_line.hpp"

namespace cascade {

TrainCommand::TrainCommand(const std::vector<std::string>& words) {
  constexpr const char* unused = "Accepted and unused; see `memory`";
  const Fields own{
      choice("stage_type", isBoost_, {"BOOST"}, {true}, "There is only one").with(Field::inOpenCv),
      field("num_threads", threadCount_, "CPU threads; negative means all cores").with(Field::inOpenCv),
      field("precalc_val_buf_size", valueBufferMiB, unused, {0}).with(Field::inOpenCv),
      field("precalc_idx_buf_size", indexBufferMiB, unused, {0}).with(Field::inOpenCv),
      field("check", reportsInputs, "Report on the inputs, and train nothing"),
      field("input_hashes", hashesInputs, "Print hashes of the options and inputs, and train nothing"),
      field("log_json", jsonLog, "Append events to this file, as a JSON object a line").writes("FILE")};
  // Flags of opencv_haartraining, which tutorials still pass on.
  const std::map<std::string, std::string> formerNames{{"-npos", "-numPos"},
                                                       {"-nneg", "-numNeg"},
                                                       {"-nstages", "-numStages"},
                                                       {"-nsplits", "-maxDepth"},
                                                       {"-sym", "-mode"},
                                                       {"-nonsym", "-mode"},
                                                       {"-mem", "-precalcValBufSize"},
                                                       {"-maxfalsealarm", "-maxFalseAlarmRate"},
                                                       {"-weighttrimming", "-weightTrimRate"},
                                                       {"-maxtreesplits", "-maxDepth"}};
  parse(
      {"train-cascade", "Trains a cascade classifier for OpenCV, by a recipe or as opencv_traincascade does.",
       Fields{field("positives", positives, "Crops, a .vec, an info list, or annotated images")} +
           fieldsOf(options) + fieldsOf(positives.reading) + own,
       "device memory gpu_memory", false, formerNames},
      words);
  if (!reply.empty()) return;
  if (options.folder.empty() && !reportsInputs && !hashesInputs) throw UsageError("-data is required");
  for (Dataset* data :
       {&options.negatives, &options.hardNegatives, &options.validate, &options.checks.leakage})
    data->reading = positives.reading;
  context.threads = threadCount_ < 0 ? 0 : std::max(1, threadCount_);
  settings = settingsFor(positives, options);
}

}  // namespace cascade
