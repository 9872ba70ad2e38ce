suites += {'values': {'sources': files('evaluate_test.cpp', 'range_test.cpp')}}
