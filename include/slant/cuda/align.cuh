#pragma once

#include "slant/cuda/align/pair_scores.cuh"
#include "slant/cuda/align/substring_index.cuh"
