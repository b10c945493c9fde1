add_executable(choose_fusions fusions/choose_fusions.cpp)
target_link_libraries(choose_fusions PRIVATE mtvm_frontend)

# scripts/bench-replay builds its own copy. This one tells scripts/lint how to compile it.
add_executable(replay_baseline replay/baseline.cpp)
