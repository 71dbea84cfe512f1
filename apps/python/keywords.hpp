#pragma once

// Sets the library's options from Python's keywords, by the tables of fields.

#include "apps/python/conversions.hpp"
#include "gpu/device.hpp"
#include "trainer/training/options/field_tables.hpp"

namespace cascade::python {

/// Names of fields with their values as text, or as data sets. _options.py makes them.
using Keywords = std::vector<std::pair<std::string, std::variant<std::string, Dataset>>>;

/// Passes over the keywords of other tables.
void assign(const Fields& fields, const Keywords& keywords);

/// Those of ReadOptions among the keywords replace the data set's own.
void assignReading(Dataset& data, const Keywords& keywords);

template <class Options>
Options optionsFrom(const Keywords& keywords) {
  Options options;
  assign(fieldsOf(options), keywords);
  return options;
}

/// Registers `fields`, which lists the tables.
void bindKeywords(py::module_& module);

}  // namespace cascade::python
