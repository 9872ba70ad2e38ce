benchmarks += {'shapes': {'sources': files('../../codegen/foreign.cpp', 'concrete.cpp', 'main.cpp')}}
