// The entry of train_cascade._native, and what becomes of the library's exceptions.

#include <opencv2/core.hpp>

#include "apps/python/bindings.hpp"
#include "apps/python/keywords.hpp"

namespace cascade::python {
namespace {

void setError(py::handle type, const std::exception& error) {
  PyErr_SetObject(type.ptr(), readable(error.what()).ptr());
}

py::object errorClass(const char* name) { return py::module_::import("train_cascade._errors").attr(name); }

/// pybind11's own would fail on a message that is not UTF-8. It gets the rest, such as std::bad_alloc.
void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const Failure& error) {
    if (error.kind() == Failure::Kind::usage) return setError(PyExc_ValueError, error);
    setError(errorClass(error.kind() == Failure::Kind::poorResult ? "PoorResultError" : "InputError"), error);
  } catch (const std::invalid_argument& error) {
    setError(PyExc_ValueError, error);
  } catch (const std::filesystem::filesystem_error& error) {
    setError(errorClass("InputError"), error);
  } catch (const std::runtime_error& error) {
    setError(PyExc_RuntimeError, error);
  } catch (const cv::Exception& error) {
    setError(error.code == cv::Error::StsNoMem ? PyExc_MemoryError : PyExc_RuntimeError, error);
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  py::register_local_exception_translator(translate);
  module.attr("version") = CASCADE_VERSION;
  bindConversions(module);
  bindKeywords(module);
  bindCascades(module);
  bindFeatures(module);
}

}  // namespace cascade::python
