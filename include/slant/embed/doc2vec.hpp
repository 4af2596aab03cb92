#pragma once

// Doc2Vec: training, inference, nearest words, saving and loading.

#include "slant/embed/doc2vec_inference.hpp"
#include "slant/embed/doc2vec_model.hpp"
#include "slant/embed/doc2vec_training.hpp"
#include "slant/embed/nearest_words.hpp"
