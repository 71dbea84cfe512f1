#include "apps/python/keywords.hpp"

namespace cascade::python {
namespace {

template <class Options>
py::list rowsOf() {
  Options options;
  py::list rows;
  for (const Field& each : fieldsOf(options)) {
    rows.append(py::make_tuple(each.name, each.valueName, each.help, each.is(Field::repeats),
                               each.dataset != nullptr));
  }
  return rows;
}

}  // namespace

void assign(const Fields& fields, const Keywords& keywords) {
  for (const auto& [name, value] : keywords) {
    const auto found = std::ranges::find(fields, name, &Field::name);
    if (found == fields.end()) continue;
    if (found->dataset == nullptr) {
      found->parse(std::get<std::string>(value));
    } else {
      *found->dataset = std::get<Dataset>(value);
      assignReading(*found->dataset, keywords);
    }
  }
}

void assignReading(Dataset& data, const Keywords& keywords) {
  if (!optionsFrom<ReadOptions>(keywords).classes.empty()) data.reading.classes.clear();
  assign(fieldsOf(data.reading), keywords);
}

void bindKeywords(py::module_& module) {
  module.def("fields", [] {
    using py::literals::operator""_a;
    return py::dict("train"_a = rowsOf<TrainOptions>(), "validate"_a = rowsOf<ValidateOptions>(),
                    "detect"_a = rowsOf<DetectOptions>(), "read"_a = rowsOf<ReadOptions>(),
                    "context"_a = rowsOf<Context>());
  });
}

}  // namespace cascade::python
