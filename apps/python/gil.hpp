#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

namespace cascade::python {

/// Lets other Python threads run during `work`, which must touch no Python object.
template <class Work>
auto withoutGil(const Work& work) {
  struct Released {
    PyThreadState* state = PyEval_SaveThread();

    ~Released() {
      try {
        PyEval_RestoreThread(state);
      } catch (...) {
        // Python is exiting, and unwinds this daemon thread. That would abort the process, so it waits here.
        while (true) pause();
      }
    }
  } const released;
  return work();
}

}  // namespace cascade::python
