# fuzz_x.c becomes the program and test fuzz_x, with the dictionary fuzz_x.dict if there is one.
# What it learns, and any input that fails, stays in the build folder. It starts from the inputs in
# kept/fuzz_x, which have failed once.
set(LEAT_FUZZ_SECONDS 30 CACHE STRING "How long each fuzz target runs")
set(LEAT_FUZZ_SEED 0 CACHE STRING "The seed of each fuzz target; 0 picks one")
add_custom_target(fuzz_programs)

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzz_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source} ../support/prng.c)
    target_include_directories(${name} PRIVATE ..)
    target_link_libraries(${name} PRIVATE leat_library)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz_programs ${name})

    set(options -max_total_time=${LEAT_FUZZ_SECONDS} -seed=${LEAT_FUZZ_SEED} -timeout=10
                -artifact_prefix=${name}-)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
        list(APPEND options -dict=${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
    endif()
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
    file(GLOB kept CONFIGURE_DEPENDS LIST_DIRECTORIES true kept/${name})
    add_test(NAME ${name} COMMAND ${name} ${options} corpus/${name} ${kept})
endforeach()
