// The inner loops, on one core. Items are operations on floats unless a name says otherwise.

#include <string>

#include <benchmark/benchmark.h>

#include "peak.hpp"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("Peak GFLOP/s", std::to_string(slant::micro::arithmetic_peak() / 1e9));
  benchmark::AddCustomContext("Peak GB/s", std::to_string(slant::micro::memory_peak() / 1e9));
  benchmark::AddCustomContext("Peak GB/s of integer operations", std::to_string(slant::micro::integer_peak() / 1e9));
  benchmark::RunSpecifiedBenchmarks();
}
