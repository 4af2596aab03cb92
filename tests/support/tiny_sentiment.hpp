#pragma once

// A small DistilBERT with random weights, saved as transformers would. Its sizes fill no vector evenly.

#include <cstddef>
#include <fstream>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/io/safetensors.hpp"

#include "support/files.hpp"

namespace slant::test {

struct TinySentiment {
  static constexpr std::size_t words = 56, positions = 40, width = 42, hidden = 75, heads = 2, layers = 3;

  struct Tensor {
    std::vector<std::size_t> shape;
    std::vector<float> values;
  };
  std::map<std::string, Tensor> tensors;
  io::Json config{{"model_type", "distilbert"},
                  {"vocab_size", words},
                  {"max_position_embeddings", positions},
                  {"dim", width},
                  {"hidden_dim", hidden},
                  {"n_heads", heads},
                  {"n_layers", layers}};

  TinySentiment() {
    Random random(5);
    const auto add = [&](const std::string& name, const std::vector<std::size_t>& shape, double mean, double spread) {
      std::vector<float> values(std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{}));
      for (float& value : values) value = static_cast<float>(mean + spread * random.normal());
      tensors[name] = {shape, values};
    };
    const auto linear = [&](const std::string& name, std::size_t inputs, std::size_t outputs) {
      add(name + ".weight", {outputs, inputs}, 0, 0.2);
      add(name + ".bias", {outputs}, 0, 0.2);
    };
    const auto norm = [&](const std::string& name) {
      add(name + ".weight", {width}, 1, 0.2);
      add(name + ".bias", {width}, 0, 0.2);
    };
    add("distilbert.embeddings.word_embeddings.weight", {words, width}, 0, 1);
    add("distilbert.embeddings.position_embeddings.weight", {positions, width}, 0, 1);
    norm("distilbert.embeddings.LayerNorm");
    for (std::size_t layer = 0; layer < layers; ++layer) {
      const std::string name = "distilbert.transformer.layer." + std::to_string(layer) + '.';
      for (const char* part : {"attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin"})
        linear(name + part, width, width);
      linear(name + "ffn.lin1", width, hidden);
      linear(name + "ffn.lin2", hidden, width);
      norm(name + "sa_layer_norm");
      norm(name + "output_layer_norm");
    }
    linear("pre_classifier", width, width);
    linear("classifier", width, 2);
  }

  /// [CLS] is piece 2, [SEP] 3, and the letters from 4 on, each followed by its form within a word.
  void save(const TempFolder& dir, const std::string& folder) const {
    std::string vocabulary = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n";
    for (char letter = 'a'; letter <= 'z'; ++letter) vocabulary += {letter, '\n', '#', '#', letter, '\n'};
    dir.write(folder + "/vocab.txt", vocabulary);
    dir.write(folder + "/config.json", config.dump());
    io::SafetensorsWriter writer;
    for (const auto& [name, tensor] : tensors) writer.add<float>(name, tensor.shape, tensor.values);
    std::ofstream stream(dir / folder / "model.safetensors", std::ios::binary);
    writer.write(stream);
  }
};

}  // namespace slant::test
