cmake_minimum_required(VERSION 4.4)
project(consumer CXX)

find_package(symwalk 0.1 REQUIRED)
add_executable(quickstart quickstart.cpp)
target_link_libraries(quickstart PRIVATE symwalk::symwalk)
