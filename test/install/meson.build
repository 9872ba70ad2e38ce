# A project of its own, which run.sh copies out of the checkout.
project('consumer', 'cpp', default_options: ['cpp_std=c++20'])

executable('quickstart', 'quickstart.cpp', dependencies: dependency('symwalk'))
