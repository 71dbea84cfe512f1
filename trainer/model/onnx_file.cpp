#include "trainer/model/onnx_file.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"

namespace cascade {
namespace {
namespace onnx {

static_assert(std::endian::native == std::endian::little, "a tensor's raw data is little-endian");

// The numbers of the fields in onnx.proto, by message.
constexpr uint32_t modelIrVersion = 1, modelProducer = 2, modelVersion = 5, modelGraph = 7, modelOpset = 8;
constexpr uint32_t opsetDomain = 1, opsetVersion = 2;
constexpr uint32_t graphNode = 1, graphName = 2, graphInitializer = 5, graphInput = 11, graphOutput = 12;
constexpr uint32_t nodeInput = 1, nodeOutput = 2, nodeName = 3, nodeOperator = 4, nodeAttribute = 5;
constexpr uint32_t attributeName = 1, attributeInt = 3, attributeInts = 8, attributeType = 20;
constexpr uint32_t tensorDims = 1, tensorType = 2, tensorName = 8, tensorRawData = 9;
constexpr uint32_t valueName = 1, valueType = 2, typeTensor = 1, typeElement = 1, typeShape = 2;
constexpr uint32_t shapeDim = 1, dimValue = 1, dimName = 2;
// And those of its types.
constexpr int floatType = 1, intType = 2, intsType = 7;

constexpr const char* producer = "train-cascade";

using Reader = protozero::pbf_reader;
using Writer = protozero::pbf_writer;
using Numbers = std::vector<int64_t>;

/// Where each of a layer's weights lies in its tensor, which goes by output, input, row and column.
std::vector<size_t> placesInTensor(const Layer& layer) {
  const int taps = layer.kernel * layer.kernel;
  std::vector<size_t> places;
  for (int tap = 0; tap < taps; ++tap) {
    for (int input = 0; input < layer.inputs; ++input) {
      for (int output = 0; output < layer.outputs; ++output)
        places.push_back((output * layer.inputs + input) * taps + tap);
    }
  }
  return places;
}

/// Its output has its own name. An attribute with one number is no list.
void addNode(Writer& graph, const std::string& name, const char* operation,
             const std::vector<std::string>& inputs,
             const std::vector<std::pair<const char*, Numbers>>& attributes = {}) {
  Writer node(graph, graphNode);
  for (const std::string& input : inputs) node.add_string(nodeInput, input);
  node.add_string(nodeOutput, name);
  node.add_string(nodeName, name + "_node");
  node.add_string(nodeOperator, operation);
  for (const auto& [key, numbers] : attributes) {
    Writer attribute(node, nodeAttribute);
    attribute.add_string(attributeName, key);
    const bool isList = numbers.size() > 1;
    for (const int64_t number : numbers) attribute.add_int64(isList ? attributeInts : attributeInt, number);
    attribute.add_enum(attributeType, isList ? intsType : intType);
  }
}

void addTensor(Writer& graph, const std::string& name, const Numbers& dims,
               const std::vector<float>& values) {
  Writer tensor(graph, graphInitializer);
  for (const int64_t dim : dims) tensor.add_int64(tensorDims, dim);
  tensor.add_int32(tensorType, floatType);
  tensor.add_string(tensorName, name);
  tensor.add_bytes(tensorRawData, reinterpret_cast<const char*>(values.data()),
                   values.size() * sizeof(float));
}

/// The graph's input or output: any number of arrays with those dimensions.
void addBatch(Writer& graph, uint32_t role, const char* name, const Numbers& dims) {
  Writer value(graph, role);
  value.add_string(valueName, name);
  Writer type(value, valueType);
  Writer tensor(type, typeTensor);
  tensor.add_int32(typeElement, floatType);
  Writer shape(tensor, typeShape);
  Writer(shape, shapeDim).add_string(dimName, "batch");
  for (const int64_t dim : dims) Writer(shape, shapeDim).add_int64(dimValue, dim);
}

void addLayers(Writer& graph, const Network& network) {
  std::string input = "crops";
  for (size_t i = 0; i < network.layers.size(); ++i) {
    const Layer& layer = network.layers[i];
    const auto named = [i](const char* stem) { return fmt::format("{}{}", stem, i); };
    Numbers dims{layer.outputs, layer.fanIn()};
    if (i + 1 == network.layers.size()) {
      addNode(graph, "flat", "Flatten", {input}, {{"axis", {1}}});
      addNode(graph, "outputs", "Gemm", {"flat", named("weights"), named("biases")}, {{"transB", {1}}});
    } else {
      dims = {layer.outputs, layer.inputs, layer.kernel, layer.kernel};
      addNode(graph, named("conv"), "Conv", {input, named("weights"), named("biases")},
              {{"kernel_shape", {layer.kernel, layer.kernel}}, {"strides", {layer.stride, layer.stride}}});
      addNode(graph, input = named("relu"), "Relu", {named("conv")});
    }
    std::vector<float> weights(layer.weights.size());
    for (size_t from = 0; const size_t to : placesInTensor(layer)) weights[to] = layer.weights[from++];
    addTensor(graph, named("weights"), dims, weights);
    addTensor(graph, named("biases"), {layer.outputs}, layer.biases);
  }
}

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error("{}", otherwise);
}

/// Every value of a field that holds messages or text.
std::vector<std::string_view> partsOf(std::string_view message, uint32_t field) {
  std::vector<std::string_view> parts;
  for (Reader reader(message.data(), message.size());
       reader.next(field, protozero::pbf_wire_type::length_delimited);) {
    const protozero::data_view part = reader.get_view();
    parts.emplace_back(part.data(), part.size());
  }
  return parts;
}

/// The first one, or nothing.
std::string_view partOf(std::string_view message, uint32_t field) {
  const std::vector<std::string_view> parts = partsOf(message, field);
  return parts.empty() ? "" : parts.front();
}

/// The first number of a field, which must be from 1 to `most`.
int countIn(std::string_view message, uint32_t field, int most, const char* what) {
  Reader reader(message.data(), message.size());
  const int64_t count = reader.next(field, protozero::pbf_wire_type::varint) ? reader.get_int64() : 0;
  if (count < 1 || count > most) throw Error("{} is {}; it must be from 1 to {}", what, count, most);
  return static_cast<int>(count);
}

std::vector<float> valuesOf(std::string_view tensor, size_t count) {
  const std::string_view bytes = partOf(tensor, tensorRawData);
  require(bytes.size() == count * sizeof(float), "a layer's weights do not fit its shape");
  std::vector<float> values(count);
  std::memcpy(values.data(), bytes.data(), bytes.size());
  require(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }),
          "a weight is not a finite number");
  return values;
}

/// It takes only what a Network holds. The caller sees whether the graph says anything else.
Network networkIn(std::string_view graph) {
  constexpr int longestSide = 128, mostChannels = 1024, mostLayers = 32, mostActivations = 1 << 18;
  const std::vector<std::string_view> dims =
      partsOf(partOf(partOf(partOf(partOf(graph, graphInput), valueType), typeTensor), typeShape), shapeDim);
  require(dims.size() == 4, "its input is not a batch of pictures");
  Network network{countIn(dims[2], dimValue, longestSide, "a crop's side")};
  int channels = countIn(dims[1], dimValue, 3, "the number of a crop's channels");
  require(channels != 2, "its crops are neither grey nor in colour");
  if (network.side % sideGranule != 0) throw Error("a crop's side is no multiple of {}", sideGranule);

  // A layer has two nodes and two tensors.
  const std::vector<std::string_view> nodes = partsOf(graph, graphNode);
  const std::vector<std::string_view> tensors = partsOf(graph, graphInitializer);
  require(!nodes.empty() && nodes.size() == tensors.size() && nodes.size() % 2 == 0,
          "its nodes and weights do not make layers");
  if (nodes.size() / 2 > mostLayers) throw Error("it has more than {} layers", mostLayers);
  int side = network.side;
  for (size_t i = 0; i < nodes.size(); i += 2) {
    Layer layer{.kernel = side,
                .inputs = channels,
                .outputs = countIn(tensors[i], tensorDims, mostChannels, "the number of a layer's outputs")};
    if (i + 2 < nodes.size()) {
      const std::vector<std::string_view> attributes = partsOf(nodes[i], nodeAttribute);
      require(attributes.size() == 2, "a hidden layer is not a plain convolution");
      layer.kernel = countIn(attributes[0], attributeInts, side, "a kernel's side");
      layer.stride = countIn(attributes[1], attributeInts, side, "a stride");
      if (layer.outputs % channelGranule != 0)
        throw Error("a hidden layer's outputs are no multiple of {}", channelGranule);
    }
    side = layer.sideAfter(side);
    channels = layer.outputs;
    if (side * side * channels > mostActivations)
      throw Error("a layer gives more than {} values for a crop", mostActivations);
    const std::vector<float> weights = valuesOf(tensors[i], static_cast<size_t>(layer.fanIn()) * channels);
    for (const size_t place : placesInTensor(layer)) layer.weights.push_back(weights[place]);
    layer.biases = valuesOf(tensors[i + 1], channels);
    network.layers.push_back(std::move(layer));
  }
  return network;
}

Network networkOfModel(std::string_view model) try {
  if (const std::string_view instead = downloadInPlaceOfFile(model.substr(0, 256)); !instead.empty())
    throw Error("it is {}", instead);
  const std::string_view graph = partOf(model, modelGraph);
  require(!graph.empty(), "it has no ONNX graph");
  require(partOf(model, modelProducer) == producer, "another program wrote it");
  Network network = networkIn(graph);
  // So no padding, other operator or other wiring can go unseen. What is written must therefore never change.
  require(onnxBytes(network) == model, "it is damaged, or another program has changed it");
  return network;
} catch (const protozero::exception&) {
  throw Error("it is cut short, damaged, or not an ONNX file");
}

}  // namespace onnx
}  // namespace

std::string onnxBytes(const Network& network) {
  using namespace onnx;
  std::string bytes;
  Writer model(bytes);
  model.add_int64(modelIrVersion, 6);
  model.add_string(modelProducer, producer);
  model.add_int64(modelVersion, 1);
  {
    Writer graph(model, modelGraph);
    graph.add_string(graphName, "refiner");
    addLayers(graph, network);
    addBatch(graph, graphInput, "crops", {network.channels(), network.side, network.side});
    addBatch(graph, graphOutput, "outputs", {network.outputs()});
  }
  {
    Writer opset(model, modelOpset);
    opset.add_string(opsetDomain, "");
    opset.add_int64(opsetVersion, 11);
  }
  return bytes;
}

Network readOnnx(const std::filesystem::path& path) {
  const std::string bytes = readFile(path, mostOnnxBytes);
  try {
    return onnx::networkOfModel(bytes);
  } catch (const Error& error) {
    throw Error("{} is not a refiner as train-cascade writes it: {}", path.string(), error.what());
  }
}

}  // namespace cascade
