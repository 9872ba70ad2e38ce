cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

find_package(symwalk 0.1 REQUIRED)
add_executable(quickstart quickstart.cpp)
target_link_libraries(quickstart PRIVATE symwalk::symwalk)
