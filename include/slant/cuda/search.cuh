#pragma once

// Nearest neighbours on a GPU: exact ones, and batch search of an HNSW graph.

#include "slant/cuda/search/exact.cuh"
#include "slant/cuda/search/hnsw.cuh"
